package dev.semel.spring;

import dev.semel.SemelException;
import dev.semel.internal.settings.EnvironmentSettings;
import dev.semel.internal.settings.Settings;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ResourceLoader;

/** Makes a pipeline's settings of Spring's properties. */
final class SpringSettings {
  /** The starter's own properties, and the seed of the test kit. */
  private static final Pattern NO_SETTING =
      Pattern.compile("pipelines\\..*|auto\\.?startup|seeds?");

  private static final Pattern OF_THE_CONNECTION =
      Pattern.compile("(bootstrap|security|ssl|sasl|config\\.providers|client\\.dns)(\\..*)?");

  /** Spring's names under {@code spring.kafka}, and Kafka's. */
  private static final Map<String, String> COMMON =
      Map.of(
          "security.protocol", "security.protocol",
          "ssl.protocol", "ssl.protocol",
          "ssl.key-password", "ssl.key.password",
          "ssl.key-store-certificate-chain", "ssl.keystore.certificate.chain",
          "ssl.key-store-key", "ssl.keystore.key",
          "ssl.key-store-password", "ssl.keystore.password",
          "ssl.key-store-type", "ssl.keystore.type",
          "ssl.trust-store-certificates", "ssl.truststore.certificates",
          "ssl.trust-store-password", "ssl.truststore.password",
          "ssl.trust-store-type", "ssl.truststore.type");

  private final Binder binder;
  private final ResourceLoader resources;

  SpringSettings(ApplicationContext context) {
    this.binder = Binder.get(context.getEnvironment());
    this.resources = context;
  }

  boolean autoStartup() {
    return binder.bind("semel.auto-startup", Boolean.class).orElseGet(() -> true);
  }

  /**
   * Returns what {@code spring.kafka} says for all clients, for a service without Spring for Apache
   * Kafka.
   */
  Map<String, Object> ofKafka() {
    if (binder.bind("spring.kafka.ssl.bundle", String.class).isBound()) {
      throw new SemelException(
          "spring.kafka.ssl.bundle needs Spring for Apache Kafka. Add that, or name the stores in spring.kafka.ssl.");
    }
    Map<String, Object> settings = new HashMap<>();
    settings.put(
        "bootstrap.servers",
        binder
            .bind("spring.kafka.bootstrap-servers", Bindable.listOf(String.class))
            .orElseGet(() -> List.of("localhost:9092")));
    COMMON.forEach(
        (spring, kafka) ->
            binder
                .bind("spring.kafka." + spring, String.class)
                .ifBound(value -> settings.put(kafka, value)));
    for (String store : List.of("key", "trust")) {
      binder
          .bind("spring.kafka.ssl." + store + "-store-location", String.class)
          .ifBound(place -> settings.put("ssl." + store + "store.location", fileOf(place)));
    }
    settings.putAll(under("spring.kafka.properties"));
    return settings;
  }

  private String fileOf(String place) {
    try {
      return resources.getResource(place).getFile().getAbsolutePath();
    } catch (IOException e) {
      throw new SemelException("Kafka needs the store " + place + " as a file.", e);
    }
  }

  /**
   * Returns those of the service's settings for Kafka that are of the connection, or for a plug-in.
   * Others, such as {@code auto.offset.reset}, are meant for its listeners.
   */
  static Map<String, Object> shared(Map<String, Object> kafka) {
    Map<String, Object> settings = new HashMap<>();
    kafka.forEach(
        (name, value) -> {
          if (!Settings.exists(name)) {
            settings.put("custom." + name, value);
          } else if (OF_THE_CONNECTION.matcher(name).matches()) {
            settings.put(name, value);
          }
        });
    return settings;
  }

  /** Returns the settings under {@code semel}. */
  Map<String, String> ofAll() {
    Map<String, String> settings = withDots(under("semel"));
    settings
        .keySet()
        .removeIf(
            name ->
                NO_SETTING.matcher(name).matches()
                    || (!Settings.exists(name) && EnvironmentSettings.isServiceLink(name)));
    return settings;
  }

  /**
   * Returns the settings under {@code semel.pipelines.NAME}, by the pipeline. Throws for any of no
   * pipeline.
   */
  Map<String, Map<String, String>> ofEach(List<String> pipelines) {
    Map<String, Map<String, String>> settings = new HashMap<>();
    under("semel.pipelines")
        .forEach(
            (key, value) -> {
              String pipeline =
                  pipelines.stream()
                      .filter(name -> startOf(name, key).lookingAt())
                      .max(Comparator.comparingInt(String::length))
                      .orElseThrow(
                          () ->
                              new SemelException(
                                  "The property semel.pipelines.%s is of none of the pipelines %s."
                                      .formatted(key, pipelines)));
              settings
                  .computeIfAbsent(pipeline, unused -> new HashMap<>())
                  .putAll(withDots(Map.of(startOf(pipeline, key).replaceFirst(""), value)));
            });
    return settings;
  }

  /** An environment variable has a dot for each hyphen of the name, or nothing. */
  private static Matcher startOf(String pipeline, String key) {
    return Pattern.compile("(?i)^" + pipeline.replaceAll("[^A-Za-z0-9]+", "[-_.]*") + "\\.")
        .matcher(key);
  }

  private Map<String, String> under(String prefix) {
    return binder.bind(prefix, Bindable.mapOf(String.class, String.class)).orElseGet(Map::of);
  }

  /** {@code state-dir} is how a user of Spring would write {@code state.dir}. */
  private static Map<String, String> withDots(Map<String, String> given) {
    Map<String, String> settings = new HashMap<>();
    given.forEach(
        (name, value) ->
            settings.putIfAbsent(Settings.exists(name) ? name : name.replace('-', '.'), value));
    return settings;
  }
}
