package dev.semel.chaos.calls;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.semel.chaos.cluster.Cluster;
import dev.semel.chaos.workload.Numbered;
import dev.semel.chaos.workload.Report;
import dev.semel.chaos.workload.Rows;
import dev.semel.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;

/**
 * Runs the service of {@link CallsPipeline}, which honours idempotency keys, is at times busy, and
 * refuses some numbers until it is mended. Each valid number must have one effect there, and one
 * answer.
 */
public final class Calls extends Numbered {
  private static final int KEYS = 40;

  private final HttpServer server;
  private final Map<String, Long> effects = new ConcurrentHashMap<>();
  private final Set<Long> refused = ConcurrentHashMap.newKeySet();
  private final AtomicInteger repeats = new AtomicInteger();
  private volatile boolean mended;

  public Calls(Cluster cluster, String name) {
    super(cluster, name);
    server =
        Wait.unchecked(
            () ->
                HttpServer.create(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1_000));
    server.createContext("/", this::serve);
    server.start();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String[] parts = exchange.getRequestURI().getPath().split("/", -1);
      long n = Long.parseLong(parts[1]);
      // Spread over all keys. A key whose every call waited for a retry would fall behind the flow.
      boolean busy = n % 11 == 3 && parts[2].equals("1");
      int status = n % 50 == 7 && !mended ? 400 : busy ? 503 : 204;
      if (status == 400) {
        refused.add(n);
      } else if (status == 204 && effects.putIfAbsent(parts[3], n) != null) {
        repeats.incrementAndGet();
      }
      exchange.sendResponseHeaders(status, -1);
    }
  }

  public void mend() {
    mended = true;
  }

  /** Returns how many numbers the service has refused. */
  public int refused() {
    return refused.size();
  }

  /** Returns how many requests it has had again after their effect. */
  public int repeats() {
    return repeats.get();
  }

  /** Returns whether every valid number has had an effect. */
  public boolean allServed() {
    return Set.copyOf(effects.values()).size()
        == LongStream.range(0, sent()).filter(n -> !CallsPipeline.invalid(n)).count();
  }

  @Override
  protected String keyOf(int number) {
    return "k" + number % KEYS;
  }

  @Override
  public List<String> inputs() {
    return List.of(name() + "-in");
  }

  @Override
  public List<Class<?>> topology() {
    return List.of(CallsPipeline.class);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of(
        "calls.name",
        name(),
        "calls.service",
        "http://127.0.0.1:" + server.getAddress().getPort() + "/");
  }

  @Override
  public Report check() {
    List<String> expected = new ArrayList<>();
    Map<String, Integer> counts = new HashMap<>();
    for (int n = 0; n < sent(); n++) {
      expected.addAll(
          CallsPipeline.invalid(n)
              ? List.of("dead " + n)
              : List.of(
                  "answer " + n,
                  "effect " + n,
                  "count " + keyOf(n) + " " + counts.merge(keyOf(n), 1, Integer::sum)));
    }
    return new Report(sent(), 0, Rows.await(expected, this::observed));
  }

  private List<String> observed() {
    List<String> rows = Rows.read(cluster, name() + "-out");
    effects.values().forEach(n -> rows.add("effect " + n));
    Set<String> once = new HashSet<>();
    for (String dead : Rows.read(cluster, name() + "-dead-letters")) {
      if (!refused.contains(Long.valueOf(dead)) || !once.add(dead)) {
        rows.add("dead " + dead);
      }
    }
    return rows;
  }

  @Override
  public void close() {
    server.stop(0);
    super.close();
  }
}
