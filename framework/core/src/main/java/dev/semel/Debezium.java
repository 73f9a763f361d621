package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.debezium.ChangeEvents;
import dev.semel.internal.debezium.KeyForms;
import dev.semel.internal.plan.Step;
import dev.semel.internal.record.TopicSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/**
 * Reads the topics that Debezium writes with Kafka's JSON converter, with or without schemas. The
 * connector needs {@code value.converter.replace.null.with.default=false}, or a null arrives as its
 * column's default.
 *
 * <pre>{@code
 * record Order(long id, Long customerId, BigDecimal total, Instant placedAt) {}
 *
 * Table<Long, Order> orders = Debezium.table(pipeline, "shop.public.orders", Long.class, Order.class);
 * }</pre>
 */
public final class Debezium {
  private static final Map<Class<?>, Serde<?>> PLAIN_KEYS =
      Map.of(
          String.class,
          Serdes.String(),
          Long.class,
          Serdes.Long(),
          Integer.class,
          Serdes.Integer());

  /** With more, the name of its shuffle would be too long. */
  private static final int MAX_TOPIC_LETTERS = 95;

  private Debezium() {}

  /**
   * Returns the rows of a database's table. A column goes to the field of its name, in which case
   * and underscores do not count. Other columns are left out. A truncation stops the pipeline.
   *
   * <p>The rows pass through a shuffle, which has the topic's name with {@code -rows} after it.
   *
   * @param keyType that of the primary key's column, or a record with a field for each of several
   */
  public static <K, V> Table<K, V> table(
      Pipeline pipeline, String topic, Class<K> keyType, Class<V> rowType) {
    Serde<?> keys = PLAIN_KEYS.containsKey(keyType) ? PLAIN_KEYS.get(keyType) : Json.serde(keyType);
    TopicSpec events = Topic.of(topic, Serdes.ByteArray(), Serdes.ByteArray()).spec();
    TopicSpec rows =
        Topic.of(shortened(topic) + "-rows", requireNonNull(keys), Json.serde(rowType)).spec();
    List<Place> added = new ArrayList<>(TableSteps.read(pipeline.graph(), events, true));
    Place upserts =
        added
            .get(added.size() - 1)
            .mapping(
                "decode",
                Step.Operate.of(context -> new ChangeEvents(topic, keyType, rowType, context)));
    pipeline.graph().rename(upserts.step(), "decode " + topic);
    added.add(upserts);
    added.addAll(TableSteps.shuffle(upserts.rekeyed(), rows));
    Place ordered =
        added
            .get(added.size() - 1)
            .keeping(
                "table",
                Step.Operate.of(context -> new KeyForms(topic, context))
                    .keeping(List.of(KeyForms.state(topic))));
    pipeline.graph().rename(ordered.step(), "check the order of " + topic);
    added.add(ordered);
    return new Table<>(added);
  }

  private static String shortened(String topic) {
    String hash = "%08x-".formatted(topic.hashCode());
    return topic.length() <= MAX_TOPIC_LETTERS
        ? topic
        : hash + topic.substring(topic.length() - MAX_TOPIC_LETTERS + hash.length());
  }
}
