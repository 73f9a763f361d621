package dev.semel.bench.job;

import dev.semel.bench.engine.Engine;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The ledger with HTTP on, and asked for what an open dashboard and a Prometheus server ask. */
public final class WatchedLedgerJob extends LedgerJob {
  private static final int SECONDS_PER_SCRAPE = 5;

  private int port;

  @Override
  public String name() {
    return "ledger-watched";
  }

  @Override
  public Watcher watcher() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    AtomicInteger answers = new AtomicInteger();
    ScheduledExecutorService clients = Executors.newSingleThreadScheduledExecutor();
    var unusedPage =
        clients.scheduleWithFixedDelay(
            () -> answers.addAndGet(ask("/overview")), 1, 1, TimeUnit.SECONDS);
    var unusedScrape =
        clients.scheduleAtFixedRate(() -> ask("/metrics"), 1, SECONDS_PER_SCRAPE, TimeUnit.SECONDS);
    return new Watcher(
        Map.of("http.listen", String.valueOf(port)),
        () -> {
          clients.shutdownNow();
          return answers.get() > 1;
        });
  }

  /** Returns 1 if it was answered. It is not while the engine starts or stops. */
  private int ask(String path) {
    try (InputStream page = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
      return page.readAllBytes().length > 0 ? 1 : 0;
    } catch (IOException e) {
      return 0;
    }
  }

  @Override
  public List<Engine> engines(Length length) {
    return length == Length.FULL ? List.of(Engine.SEMEL) : List.of();
  }
}
