package dev.semel.internal.http;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.semel.SemelException;
import dev.semel.internal.admin.PeerSeal;
import dev.semel.internal.admin.Peers;
import dev.semel.internal.settings.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The socket and threads of an instance's HTTP, and the bounds on what a client can take of them.
 */
public final class Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
  private static final Pattern ADDRESS = Pattern.compile("(?:\\[?(.*?)]?:)?(\\d{1,5})");
  private static final int THREADS = 32;
  private static final int QUEUED = 128;

  /** The other threads are left for health. */
  private static final int ANSWERS_AT_ONCE = THREADS / 2;

  private static final Duration REQUEST_TIME_LIMIT = Duration.ofSeconds(2);
  private static final int MAX_TARGET_CHARS = 16 << 10;
  private static final ThreadLocal<Future<?>> REQUEST_LIMIT = new ThreadLocal<>();
  private static final Duration TIME_LIMIT = Duration.ofSeconds(15);

  static {
    // Or on a connection that is kept alive, each body waits 40 ms for its headers to be
    // acknowledged.
    // The JDK has no other way to say so, and reads this when it makes its first server.
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
  }

  private final HttpServer server;
  private final Gate gate;
  private final String advertised;
  private final ThreadPoolExecutor threads;
  private final ScheduledThreadPoolExecutor timer;
  private final Semaphore answering = new Semaphore(ANSWERS_AT_ONCE);

  private volatile @Nullable Routes routes;
  private volatile @Nullable PeerSeal seal;
  private volatile String name = "";

  /** Binds, and answers for health at once, so that a slow start is not taken for a death. */
  public Listener(Settings settings, String pipeline) {
    InetSocketAddress address = parse(settings.httpListen());
    boolean loopback = address.getAddress().isLoopbackAddress();
    gate = new Gate(settings.httpToken(), loopback);
    if (!loopback && settings.httpToken().isEmpty()) {
      LOG.warn("HTTP is not on loopback and http.token is not set, so only health is served.");
    }
    try {
      advertised = advertise(settings, address);
      server = HttpServer.create(address, QUEUED);
    } catch (IOException e) {
      throw new SemelException(
          "Cannot listen on %s: %s.".formatted(settings.httpListen(), e.getMessage()), e);
    }
    ThreadFactory daemons =
        work -> {
          Thread thread = new Thread(work, "semel-" + pipeline + "-http");
          thread.setDaemon(true);
          return thread;
        };
    threads =
        new ThreadPoolExecutor(
            THREADS, THREADS, 30, TimeUnit.SECONDS, new ArrayBlockingQueue<>(QUEUED), daemons);
    threads.allowCoreThreadTimeOut(true);
    timer = new ScheduledThreadPoolExecutor(1, daemons);
    timer.setRemoveOnCancelPolicy(true);
    server.setExecutor(this::runInTime);
    server.createContext("/", this::handle);
    server.start();
  }

  private static InetSocketAddress parse(String given) {
    Matcher parts = ADDRESS.matcher(given);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
      throw new SemelException("The setting http.listen (--http) takes PORT or HOST:PORT.");
    }
    String host = parts.group(1);
    InetSocketAddress address =
        new InetSocketAddress(
            host == null || host.isEmpty() ? "127.0.0.1" : host, Integer.parseInt(parts.group(2)));
    if (address.isUnresolved()) {
      throw new SemelException("The host in http.listen (--http) is not known.");
    }
    return address;
  }

  /** Returns the setting, or else a host. */
  private static String advertise(Settings settings, InetSocketAddress bound) throws IOException {
    if (!settings.httpAdvertised().isEmpty()) {
      return settings.httpAdvertised();
    }
    String host =
        (bound.getAddress().isAnyLocalAddress() ? InetAddress.getLocalHost() : bound.getAddress())
            .getHostAddress();
    return host.contains(":") ? "[" + host + "]" : host;
  }

  /** Returns HOST:PORT, as others reach it. */
  public String advertised() {
    return advertised.matches(".*:\\d+")
        ? advertised
        : advertised + ":" + server.getAddress().getPort();
  }

  /** {@code peers} opens the requests of other instances, if there is a token. */
  public void serve(Routes given, String instanceName, @Nullable PeerSeal peers) {
    seal = peers;
    name = instanceName;
    routes = given;
  }

  /**
   * The server reads and writes on this thread, and an interrupt closes the connection of a client
   * that dawdles.
   */
  private void runInTime(Runnable exchange) {
    threads.execute(
        () -> {
          FutureTask<Boolean> running = new FutureTask<>(exchange, true);
          Future<?> limit =
              timer.schedule(
                  () -> running.cancel(true), TIME_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
          Future<?> toArrive =
              timer.schedule(
                  () -> running.cancel(true), REQUEST_TIME_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
          REQUEST_LIMIT.set(toArrive);
          running.run();
          toArrive.cancel(false);
          limit.cancel(false);
        });
  }

  private void handle(HttpExchange exchange) throws IOException {
    requireNonNull(REQUEST_LIMIT.get()).cancel(false);
    try (exchange) {
      Response response = answer(exchange);
      var headers = exchange.getResponseHeaders();
      headers.set("Content-Type", response.type());
      headers.set("Cache-Control", "no-store");
      headers.set("X-Content-Type-Options", "nosniff");
      headers.set(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'");
      switch (response.status()) {
        case 401 -> headers.set("WWW-Authenticate", "Basic realm=\"semel\"");
        case 405 -> headers.set("Allow", "GET, HEAD");
        default -> headers.set(Peers.NAME_HEADER, name);
      }
      boolean body = !exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(response.status(), body ? response.body().length : -1);
      if (body) {
        exchange.getResponseBody().write(response.body());
      }
    }
  }

  private Response answer(HttpExchange exchange) {
    if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      return Response.error(405, "Nothing can be changed over HTTP.");
    }
    URI target = exchange.getRequestURI();
    if (target.toString().length() > MAX_TARGET_CHARS) {
      return Response.error(
          414, "A request's path and query may have " + MAX_TARGET_CHARS + " characters.");
    }
    String path = target.getRawPath();
    var headers = exchange.getRequestHeaders();
    String authorization = headers.getFirst("Authorization");
    PeerSeal peers = seal;
    if (peers != null && authorization != null && path.equals(PeerSeal.PATH)) {
      return peers
          .openRequest(authorization)
          .map(URI::create)
          .map(this::admit)
          .map(plain -> peers.sealReply(authorization, plain.status(), plain.body()))
          .map(body -> new Response(200, "application/octet-stream", body))
          .orElse(Response.error(403, "The request was sealed with another token."));
    }
    Response refusal =
        Routes.HEALTH.contains(path) ? null : gate.refusal(authorization, headers.getFirst("Host"));
    return refusal != null ? refusal : admit(target);
  }

  /** Answers a request that may pass. */
  private Response admit(URI target) {
    String path = target.getRawPath();
    Routes known = routes;
    if (known == null) {
      return Response.json(path.equals("/health/live") ? 200 : 503, Map.of("status", "starting"));
    }
    boolean health = Routes.HEALTH.contains(path);
    if (!health && !answering.tryAcquire()) {
      return Response.error(503, "Too many requests are under way.");
    }
    try {
      return known.answer(path, Objects.requireNonNullElse(target.getRawQuery(), ""));
    } catch (RuntimeException e) {
      LOG.debug("A request failed", e);
      return Response.error(500, e.toString());
    } finally {
      answering.release(health ? 0 : 1);
    }
  }

  public void close() {
    server.stop(0);
    threads.shutdownNow();
    timer.shutdownNow();
  }
}
