package dev.semel.internal.settings;

import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Range.atLeast;
import static org.apache.kafka.common.config.ConfigDef.Range.between;

import dev.semel.SemelException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** What an author set, checked: Semel's own settings, and those of each client. Immutable. */
public final class Settings {
  /** Passes a setting that Kafka does not define, such as a plug-in's, to every client. */
  private static final String CUSTOM_PREFIX = "custom.";

  /** Bounds the transactions that a trickle of input costs the brokers. */
  private static final int USUAL_MIN_COMMIT_MILLIS = 10;

  private static final ConfigDef OWN =
      new ConfigDef()
          .define(
              "processing.guarantee",
              ConfigDef.Type.STRING,
              "exactly_once",
              ConfigDef.ValidString.in(
                  "exactly_once", "exactly_once_v2", "at_least_once", "at_most_once"),
              MEDIUM,
              "")
          .define("commit.interval.ms", ConfigDef.Type.INT, 100, atLeast(1), MEDIUM, "")
          .define("commit.min.interval.ms", ConfigDef.Type.INT, null, MEDIUM, "")
          .define("max.results.bytes", ConfigDef.Type.LONG, null, MEDIUM, "")
          .define("num.workers", ConfigDef.Type.INT, 1, between(1, 256), MEDIUM, "")
          .define("num.standby.replicas", ConfigDef.Type.INT, 0, between(0, 16), MEDIUM, "")
          .define(
              "state.dir",
              ConfigDef.Type.STRING,
              defaultStateDir(),
              new ConfigDef.NonEmptyString(),
              MEDIUM,
              "")
          .define(
              "state.memory.bytes", ConfigDef.Type.LONG, 256L << 20, atLeast(8L << 20), MEDIUM, "")
          .define("state.snapshots.uri", ConfigDef.Type.STRING, "", MEDIUM, "")
          .define(
              "state.snapshots.interval.ms",
              ConfigDef.Type.LONG,
              600_000L,
              atLeast(100),
              MEDIUM,
              "")
          .define(
              "state.snapshots.max.bytes.per.second",
              ConfigDef.Type.LONG,
              64L << 20,
              atLeast(1_024),
              MEDIUM,
              "")
          .define("state.snapshots.s3.endpoint", ConfigDef.Type.STRING, "", MEDIUM, "")
          .define("state.snapshots.s3.region", ConfigDef.Type.STRING, "", MEDIUM, "")
          .define("state.snapshots.s3.access.key", ConfigDef.Type.STRING, "", MEDIUM, "")
          .define("state.snapshots.s3.secret.key", ConfigDef.Type.PASSWORD, "", MEDIUM, "")
          .define("replication.factor", ConfigDef.Type.SHORT, null, MEDIUM, "")
          .define("http.listen", ConfigDef.Type.STRING, "", MEDIUM, "")
          .define("http.advertised", ConfigDef.Type.STRING, "", MEDIUM, "")
          .define("http.token", ConfigDef.Type.PASSWORD, "", MEDIUM, "")
          .define("tracing.enabled", ConfigDef.Type.BOOLEAN, false, MEDIUM, "")
          .define("run.to.end", ConfigDef.Type.BOOLEAN, false, MEDIUM, "")
          .define("run.keep.open", ConfigDef.Type.BOOLEAN, false, MEDIUM, "")
          .define("connect.timeout.ms", ConfigDef.Type.INT, 8_000, atLeast(100), MEDIUM, "")
          .define("shutdown.timeout.ms", ConfigDef.Type.INT, 10_000, atLeast(100), MEDIUM, "");

  private final Map<String, Object> own = new HashMap<>(OWN.parse(Map.of()));
  private final Map<Client, Map<String, Object>> clients = new EnumMap<>(Client.class);

  private Settings(Map<String, ?> given) {
    Map<String, Object> sorted = new TreeMap<>();
    given.forEach(
        (name, value) -> {
          if (value == null) {
            throw new SemelException("The setting " + name + " has no value.");
          }
          sorted.put(name, value);
        });
    for (Client client : Client.values()) {
      clients.put(client, new HashMap<>());
    }
    sorted.forEach(this::accept);
    if (!sorted.containsKey("bootstrap.servers")) {
      throw new SemelException("The setting bootstrap.servers is missing. Give it as HOST:PORT.");
    }
    if (keepOpen() && !runToEnd()) {
      throw new SemelException(
          "The setting run.keep.open (--keep-open) needs run.to.end (--to-end).");
    }
    requireAtLeast("replication.factor", 1);
    requireAtLeast("commit.min.interval.ms", 0);
    requireAtLeast("max.results.bytes", 1);
  }

  /** For a setting whose default is none, which Kafka's own check of a range would refuse. */
  private void requireAtLeast(String name, long least) {
    if (own.get(name) instanceof Number value && value.longValue() < least) {
      throw new SemelException("The setting %s must be at least %d.".formatted(name, least));
    }
  }

  /** Checks {@code given}, and throws a {@link SemelException} that names the first bad setting. */
  public static Settings of(Map<String, ?> given) {
    return new Settings(given);
  }

  /**
   * Adds settings to weaker ones. One aimed at a client beats a bare one, so those of the weaker
   * have to go.
   */
  public static void override(Map<String, Object> settings, Map<String, ?> stronger) {
    for (String name : stronger.keySet()) {
      Stream.of(Client.values()).forEach(client -> settings.remove(client.prefix + name));
    }
    settings.putAll(stronger);
  }

  /** Returns whether a name is that of a setting, though perhaps of one that is refused. */
  public static boolean exists(String name) {
    return name.startsWith(CUSTOM_PREFIX)
        || name.startsWith("config.providers.")
        || allNames().contains(name);
  }

  public static Set<String> ownNames() {
    return OWN.names();
  }

  private void accept(String name, Object value) {
    if (OWN.names().contains(name)) {
      // Kafka's parser takes only one class of number for each setting, but any number as text.
      Object given = value instanceof Number ? value.toString() : value;
      own.put(name, parse(name, Objects.requireNonNull(OWN.configKeys().get(name)), given));
      return;
    }
    boolean known = false;
    for (Client client : Client.values()) {
      Map<String, Object> target = mutable(client);
      boolean aimed = name.startsWith(client.prefix);
      String bare = aimed ? name.substring(client.prefix.length()) : name;
      ConfigDef.ConfigKey key = client.keys.get(bare);
      if (key != null) {
        Reserved.check(name, bare, value);
        // A reference to a config provider can be checked only by the client that resolves it.
        if (!value.toString().contains("${")) {
          parse(name, key, value);
        }
        target.merge(bare, value, (earlier, later) -> aimed ? later : earlier);
        known = true;
      } else if (name.startsWith("config.providers.")) {
        target.put(name, value);
        known = true;
      } else if (name.startsWith(CUSTOM_PREFIX)) {
        String custom = name.substring(CUSTOM_PREFIX.length());
        Reserved.check(name, custom, value);
        target.putIfAbsent(custom, value);
        known = true;
      }
    }
    if (!known) {
      throw new SemelException(
          "There is no setting named %s. Did you mean %s?"
              .formatted(name, Spelling.nearest(name, allNames())));
    }
  }

  private static Object parse(String spelledAs, ConfigDef.ConfigKey key, Object value) {
    try {
      Object given = value instanceof Path ? value.toString() : value;
      Object parsed = ConfigDef.parseType(spelledAs, given, key.type);
      if (key.validator != null) {
        key.validator.ensureValid(spelledAs, parsed);
      }
      return parsed;
    } catch (ConfigException e) {
      if (key.type == ConfigDef.Type.PASSWORD) {
        throw new SemelException("The setting " + spelledAs + " must be a string.");
      }
      throw new SemelException(e.getMessage() + ".", e);
    }
  }

  static Set<String> allNames() {
    Set<String> names = new HashSet<>(OWN.names());
    for (Client client : Client.values()) {
      for (String name : client.keys.keySet()) {
        names.add(name);
        names.add(client.prefix + name);
      }
    }
    return names;
  }

  private static String defaultStateDir() {
    String user = System.getProperty("user.name", "").replaceAll("[^A-Za-z0-9._-]", "_");
    return Path.of(System.getProperty("java.io.tmpdir"), "semel-" + user).toString();
  }

  private Map<String, Object> mutable(Client client) {
    return Objects.requireNonNull(clients.get(client));
  }

  private <T> T own(String name, Class<T> type) {
    return type.cast(Objects.requireNonNull(own.get(name)));
  }

  /** Returns a fresh copy of what the author set for one kind of client, with no defaults. */
  public Map<String, Object> givenFor(Client client) {
    return new HashMap<>(mutable(client));
  }

  public Guarantee guarantee() {
    return switch (own("processing.guarantee", String.class)) {
      case "at_least_once" -> Guarantee.AT_LEAST_ONCE;
      case "at_most_once" -> Guarantee.AT_MOST_ONCE;
      default -> Guarantee.EXACTLY_ONCE;
    };
  }

  public Duration commitInterval() {
    return Duration.ofMillis(own("commit.interval.ms", Integer.class));
  }

  /** Returns the least time from one commit to the next, unless an epoch is full sooner. */
  public Duration minCommitInterval() {
    return Duration.ofMillis(
        own.get("commit.min.interval.ms") instanceof Integer given
            ? given
            : Math.min(USUAL_MIN_COMMIT_MILLIS, commitInterval().toMillis()));
  }

  /** Returns the limit on the results of one record, if the author set one. */
  public @Nullable Long maxResultsBytes() {
    return (Long) own.get("max.results.bytes");
  }

  public int workers() {
    return own("num.workers", Integer.class);
  }

  public int standbyReplicas() {
    return own("num.standby.replicas", Integer.class);
  }

  public Path stateDir() {
    try {
      return Path.of(own("state.dir", String.class));
    } catch (InvalidPathException e) {
      throw new SemelException("The setting state.dir is not a path: " + e.getMessage(), e);
    }
  }

  public long stateMemoryBytes() {
    return own("state.memory.bytes", Long.class);
  }

  /** Returns null unless there are to be snapshots. */
  public @Nullable SnapshotSettings snapshots() {
    String uri = own("state.snapshots.uri", String.class);
    return uri.isEmpty()
        ? null
        : new SnapshotSettings(
            SnapshotSettings.parse("state.snapshots.uri", uri),
            own("state.snapshots.interval.ms", Long.class),
            own("state.snapshots.max.bytes.per.second", Long.class),
            own("state.snapshots.s3.endpoint", String.class),
            own("state.snapshots.s3.region", String.class),
            own("state.snapshots.s3.access.key", String.class),
            own("state.snapshots.s3.secret.key", Password.class));
  }

  /** Returns the replication of the topics that Semel creates, or null for the broker's default. */
  public @Nullable Short replicationFactor() {
    return (Short) own.get("replication.factor");
  }

  /** Returns [HOST:]PORT, or nothing if there is to be no HTTP. */
  public String httpListen() {
    return own("http.listen", String.class);
  }

  public String httpAdvertised() {
    return own("http.advertised", String.class);
  }

  /** Returns nothing if there is none. */
  public String httpToken() {
    return own("http.token", Password.class).value().strip();
  }

  public boolean tracing() {
    return own("tracing.enabled", Boolean.class);
  }

  public boolean runToEnd() {
    return own("run.to.end", Boolean.class);
  }

  public boolean keepOpen() {
    return own("run.keep.open", Boolean.class);
  }

  public Duration connectTimeout() {
    return Duration.ofMillis(own("connect.timeout.ms", Integer.class));
  }

  public Duration shutdownTimeout() {
    return Duration.ofMillis(own("shutdown.timeout.ms", Integer.class));
  }
}
