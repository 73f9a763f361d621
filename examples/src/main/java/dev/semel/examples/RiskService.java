package dev.semel.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A toy service on loopback. It scores an amount from 0 to 100, and answers a repeated request from
 * memory.
 */
final class RiskService {
  private static final int REMEMBERED = 100_000;

  /** Only the server's one thread uses it. */
  private final Map<String, Long> answers = new LinkedHashMap<>();

  private RiskService() {}

  /** Starts one that runs until the process ends. */
  static URI start() {
    try {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1_000);
      server.createContext("/score", new RiskService()::answer);
      server.start();
      InetSocketAddress at = server.getAddress();
      return new URI(
          "http", null, at.getAddress().getHostAddress(), at.getPort(), "/score", null, null);
    } catch (IOException | URISyntaxException e) {
      throw new IllegalStateException("Cannot start the risk service", e);
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String cents = new String(exchange.getRequestBody().readNBytes(32), UTF_8);
      String key = exchange.getRequestHeaders().getFirst("Idempotency-Key");
      if (key == null || !cents.matches("\\d{1,18}")) {
        exchange.sendResponseHeaders(400, -1);
        return;
      }
      byte[] score =
          answers
              .computeIfAbsent(key, first -> Math.min(100, Long.parseLong(cents) / 1_000))
              .toString()
              .getBytes(UTF_8);
      if (answers.size() > REMEMBERED) {
        answers.remove(answers.keySet().iterator().next());
      }
      exchange.sendResponseHeaders(200, score.length);
      exchange.getResponseBody().write(score);
    }
  }
}
