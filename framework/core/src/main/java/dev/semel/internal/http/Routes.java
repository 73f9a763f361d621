package dev.semel.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.StateUnavailableException;
import dev.semel.internal.instance.Instance;
import dev.semel.internal.micrometer.InstanceMeters;
import dev.semel.internal.query.Entries;
import dev.semel.internal.query.Queries;
import dev.semel.internal.query.Rendering;
import dev.semel.internal.query.Span;
import dev.semel.internal.state.StateSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** What each path answers. Thread-safe. */
public final class Routes {
  static final Set<String> HEALTH = Set.of("/health/live", "/health/ready");

  private static final String STATE = "/state/";
  private static final int QUERIES_AT_ONCE = 4;
  private static final int DEFAULT_LIMIT = 100;
  private static final Map<String, String> ASSET_TYPES =
      Map.of("/", "text/html", "/dashboard.js", "text/javascript", "/dashboard.css", "text/css");

  private final Instance instance;
  private final Entries entries;
  private final InstanceMeters meters;
  private final Overview overview;

  /** Apart, or two instances whose queries each wait for the other could take all turns. */
  private final Semaphore queries = new Semaphore(QUERIES_AT_ONCE, true);

  private final Semaphore peerReads = new Semaphore(QUERIES_AT_ONCE, true);

  public Routes(Instance instance, Entries entries, InstanceMeters meters, Overview overview) {
    this.instance = instance;
    this.entries = entries;
    this.meters = meters;
    this.overview = overview;
  }

  /** Both arguments are still percent-encoded. */
  Response answer(String path, String query) {
    try {
      return switch (path) {
        case "/health/live" ->
            instance.failure().isPresent()
                ? Response.json(503, Map.of("status", "failed"))
                : Response.json(Map.of("status", "live"));
        case "/health/ready" ->
            overview.ready()
                ? Response.json(Map.of("status", "ready"))
                : Response.json(503, Map.of("status", "not ready"));
        case "/metrics" ->
            new Response(
                200, "text/plain; version=0.0.4; charset=utf-8", meters.scrape().getBytes(UTF_8));
        case "/overview" -> Response.json(overview.page());
        case "/peer/status" -> Response.json(overview.local());
        case "/peer/entries" ->
            inTurn(
                peerReads,
                () ->
                    new Response(
                        200,
                        "application/octet-stream",
                        Span.pack(entries.readHere(Span.parse(parameters(query))))));
        default ->
            path.startsWith(STATE)
                ? inTurn(queries, () -> state(path.substring(STATE.length()), parameters(query)))
                : asset(path);
      };
    } catch (StateUnavailableException e) {
      return Response.error(503, e.getMessage());
    } catch (SemelException | IllegalArgumentException e) {
      return Response.error(400, e.getMessage());
    } catch (StackOverflowError e) {
      return Response.error(500, "The answer is nested too deeply.");
    } catch (Error e) {
      instance.fail(e);
      throw e;
    }
  }

  private static Response inTurn(Semaphore turns, Supplier<Response> work) {
    try {
      if (turns.tryAcquire(2, TimeUnit.SECONDS)) {
        try {
          return work.get();
        } finally {
          turns.release();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return Response.error(503, "Too many queries are under way.");
  }

  private Response state(String rest, Map<String, String> parameters) {
    String[] parts = rest.split("/", 2);
    List<String> names = Queries.namesIn(instance.context().plan());
    if (!names.contains(parts[0])) {
      return Response.error(
          404, "The pipeline has no such state that can be queried. It has: " + names + ".");
    }
    Queries state = new Queries(entries, parts[0]);
    StateSpec spec = Objects.requireNonNull(instance.context().plan().states().get(parts[0]));
    if (parts.length == 2) {
      return state
          .get(keyOf(decode(parts[1]), parameters))
          .map(value -> Response.json(Rendering.of(spec, value)))
          .orElse(Response.error(404, "The state has nothing for that key."));
    }
    String from = parameters.get("from");
    String to = parameters.get("to");
    List<Map<String, Object>> rows = new ArrayList<>();
    for (Queries.Row row :
        state.range(
            from == null ? null : keyOf(from.getBytes(ISO_8859_1), parameters),
            to == null ? null : keyOf(to.getBytes(ISO_8859_1), parameters),
            limitOf(parameters.getOrDefault("limit", String.valueOf(DEFAULT_LIMIT))))) {
      Map<String, Object> entry = new LinkedHashMap<>();
      entry.put(
          "key",
          hex(parameters) ? HexFormat.of().formatHex(row.key()) : new String(row.key(), UTF_8));
      entry.put("value", Rendering.of(spec, row.value()));
      rows.add(entry);
    }
    return Response.json(rows);
  }

  private static int limitOf(String given) {
    if (!given.matches("\\d{1,9}")) {
      throw new SemelException(
          "The limit must be a whole number from 1 to " + Queries.MAX_KEYS + ".");
    }
    return Integer.parseInt(given);
  }

  private static boolean hex(Map<String, String> parameters) {
    return "hex".equals(parameters.get("keys"));
  }

  private static byte[] keyOf(byte[] given, Map<String, String> parameters) {
    try {
      return hex(parameters) ? HexFormat.of().parseHex(new String(given, UTF_8)) : given;
    } catch (IllegalArgumentException e) {
      throw new SemelException(
          "With keys=hex, a key needs two hexadecimal digits for each byte.", e);
    }
  }

  /** Each value has one character for each of its bytes. */
  private static Map<String, String> parameters(String query) {
    Map<String, String> parameters = new HashMap<>();
    for (String pair : query.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      parameters.put(parts[0], parts.length == 1 ? "" : URLDecoder.decode(parts[1], ISO_8859_1));
    }
    return parameters;
  }

  /** In a path a plus is a plus. */
  private static byte[] decode(String segment) {
    return URLDecoder.decode(segment.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1);
  }

  private static Response asset(String path) {
    String type = ASSET_TYPES.get(path);
    if (type == null) {
      return Response.error(
          404, "There is no such page. Try /, /metrics, /health/ready or /state/STATE/KEY.");
    }
    try (InputStream file =
        Routes.class.getResourceAsStream(path.equals("/") ? "dashboard.html" : path.substring(1))) {
      return new Response(200, type + "; charset=utf-8", requireNonNull(file).readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
