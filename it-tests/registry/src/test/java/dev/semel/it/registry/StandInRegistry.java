package dev.semel.it.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands in for Apicurio's server, on loopback. It has those calls of the REST API, version 3, that
 * register a schema and fetch it by its id.
 */
final class StandInRegistry implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern BY_ID =
      Pattern.compile(".*/ids/(?:content|global)Ids/(\\d+)(/references)?/?");

  private final List<String> schemas = new ArrayList<>();
  private final InetSocketAddress address;
  private HttpServer server;

  /** If it is not 0, the status of every answer. */
  volatile int failure;

  StandInRegistry() throws IOException {
    server = serve(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    address = server.getAddress();
  }

  private HttpServer serve(InetSocketAddress at) throws IOException {
    HttpServer started = HttpServer.create(at, 0);
    started.createContext("/", this::answer);
    started.start();
    return started;
  }

  String url() {
    return "http://127.0.0.1:" + address.getPort() + "/apis/registry/v3";
  }

  void restart() throws IOException {
    failure = 0;
    server.stop(0);
    server = serve(address);
  }

  private synchronized void answer(HttpExchange exchange) throws IOException {
    Matcher byId = BY_ID.matcher(exchange.getRequestURI().getPath());
    byte[] request = exchange.getRequestBody().readAllBytes();
    if (failure != 0) {
      reply(exchange, failure, "{\"status\":%d,\"title\":\"Not now\"}".formatted(failure));
    } else if (exchange.getRequestMethod().equals("POST")) {
      JsonNode artifact = JSON.readTree(request);
      String schema = artifact.at("/firstVersion/content/content").asText();
      if (!schemas.contains(schema)) {
        schemas.add(schema);
      }
      int id = schemas.indexOf(schema) + 1;
      var version =
          Map.of(
              "groupId",
              "default",
              "artifactId",
              artifact.get("artifactId").asText(),
              "version",
              "" + id,
              "globalId",
              id,
              "contentId",
              id);
      reply(exchange, 200, JSON.writeValueAsString(Map.of("version", version)));
    } else if (byId.matches() && Long.parseLong(byId.group(1)) <= schemas.size()) {
      reply(
          exchange,
          200,
          byId.group(2) != null ? "[]" : schemas.get(Integer.parseInt(byId.group(1)) - 1));
    } else {
      reply(exchange, 404, "{\"status\":404,\"title\":\"No such schema\"}");
    }
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    try (exchange) {
      byte[] bytes = body.getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
