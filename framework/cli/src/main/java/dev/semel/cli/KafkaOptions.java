package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.text.Printable;
import dev.semel.internal.settings.EnvironmentSettings;
import dev.semel.internal.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of every command that talks to Kafka. Use it as a picocli {@code @Mixin}. */
final class KafkaOptions {
  private static final String BOOTSTRAP_SERVERS = "bootstrap.servers";

  @Option(
      names = "--bootstrap-server",
      paramLabel = "HOST:PORT",
      description = "The broker to connect to. Default: localhost:9092.")
  @Nullable String bootstrapServer;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A properties file of settings: TLS, SASL and the rest.")
  @Nullable Path config;

  @Option(
      names = "--env",
      paramLabel = "PREFIX",
      description =
          "Take settings from environment variables such as PREFIX_STATE_DIR. They win over the file.")
  @Nullable String environmentPrefix;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "One setting, which wins over those. May be repeated.")
  List<String> assignments = new ArrayList<>();

  /**
   * Returns a new map of the settings, unchecked: flags over {@code --set} over the environment
   * over the file over the default. A command puts its own flags on top.
   */
  Map<String, Object> toMap() {
    Map<String, Object> settings = new HashMap<>(Map.of(BOOTSTRAP_SERVERS, "localhost:9092"));
    String token = System.getenv("SEMEL_HTTP_TOKEN");
    if (token != null) {
      settings.put("http.token", token);
    }
    if (config != null) {
      settings.putAll(ConfigFile.read(config));
    }
    Map<String, String> overrides = new HashMap<>();
    for (String assignment : assignments) {
      int equals = assignment.indexOf('=');
      if (equals < 1) {
        throw new SemelException(
            "--set takes KEY=VALUE, not " + Printable.quoted(assignment) + ".");
      }
      overrides.put(assignment.substring(0, equals).strip(), assignment.substring(equals + 1));
    }
    if (environmentPrefix != null) {
      Settings.override(settings, EnvironmentSettings.of(System.getenv(), environmentPrefix));
    }
    Settings.override(settings, overrides);
    if (bootstrapServer != null) {
      Settings.override(settings, Map.of(BOOTSTRAP_SERVERS, bootstrapServer));
    }
    return settings;
  }

  /** Returns the settings, checked. */
  Settings toSettings() {
    return Settings.of(toMap());
  }
}
