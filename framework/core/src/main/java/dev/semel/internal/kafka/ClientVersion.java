package dev.semel.internal.kafka;

import dev.semel.SemelException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.KafkaException;
import org.slf4j.LoggerFactory;

/**
 * Refuses a kafka-clients that Semel cannot run on. Before 4.1 it lacks methods that Semel calls.
 * Before 4.2.2, and in 4.3.0, its admin client never again finds the offsets of a partition whose
 * leader has left the cluster (KAFKA-20673), which would stall a pipeline for good.
 */
public final class ClientVersion {
  private static final int[] LEAST = {4, 2, 2};
  private static final int[] BROKEN = {4, 3, 0};
  private static final Pattern VERSION =
      Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\.(\\d{1,4})(.*)");

  /** Confluent Platform 8.2 is built on Kafka 4.2. It counts its patches by itself. */
  private static final Pattern CONFLUENT = Pattern.compile(".*-(ccs|ce)");

  private static final int CONFLUENT_LEAD = 4;

  private ClientVersion() {}

  /** Call it before anything else of Kafka's is used. */
  public static void check() {
    Properties properties = new Properties();
    try (InputStream file =
        KafkaException.class.getResourceAsStream("/kafka/kafka-version.properties")) {
      if (file != null) {
        properties.load(file);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ClientVersion.class).debug("Cannot read Kafka's version", e);
    }
    String version = properties.getProperty("version", "").strip();
    if (!supports(version)) {
      throw new SemelException(
          ("The class path has kafka-clients %s, but Semel needs 4.2.2 or later, and not 4.3.0."
                  + " Set its version in your build. With Spring Boot, set the property"
                  + " kafka.version.")
              .formatted(version));
    }
  }

  /** A version that cannot be told, as in some shaded jars, gets the benefit of the doubt. */
  static boolean supports(String version) {
    Matcher parts = VERSION.matcher(version);
    if (!parts.matches()) {
      return true;
    }
    boolean confluent = CONFLUENT.matcher(version).matches();
    int[] numbers = {
      Integer.parseInt(parts.group(1)) - (confluent ? CONFLUENT_LEAD : 0),
      Integer.parseInt(parts.group(2)),
      confluent ? Integer.MAX_VALUE : Integer.parseInt(parts.group(3))
    };
    return Arrays.compare(numbers, LEAST) >= 0 && !Arrays.equals(numbers, BROKEN);
  }
}
