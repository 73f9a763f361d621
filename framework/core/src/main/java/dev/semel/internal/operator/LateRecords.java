package dev.semel.internal.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.Origin;
import dev.semel.internal.model.Letter;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.common.header.Headers;

/** Sets aside the records of one task that are late or dated in the future, and counts them. */
public final class LateRecords {
  private final Destination destination;
  private final String ownTopic;

  // By the topic that they went to.
  private final Map<String, Long> unsaved = new TreeMap<>();
  private final Map<String, Long> unsealed = new TreeMap<>();

  LateRecords(Destination destination, String ownTopic) {
    this.destination = destination;
    this.ownTopic = ownTopic;
  }

  /** Writes what entered the item's segment, unless this step has. */
  void add(Wiring step, Item item) {
    Straggler straggler = requireNonNull(item.straggler());
    if (!straggler.refusedBy().get(step.step())) {
      straggler.refusedBy().set(step.step());
      Headers headers = headersOf(straggler.letter(), "late", item.eventTime());
      set(headers, "step", step.route().name());
      write(
          Objects.requireNonNullElse(straggler.timeliness().lateTopic(), ownTopic),
          straggler.letter(),
          headers);
    }
  }

  public void addFuture(String topic, Letter letter, long eventTime) {
    write(topic, letter, headersOf(letter, "future", eventTime));
  }

  private static Headers headersOf(Letter letter, String reason, long eventTime) {
    Headers headers = TopicSpec.editable(letter.headers());
    set(headers, "reason", reason);
    Origin origin = letter.origin();
    if (origin != null) {
      set(headers, "topic", origin.topic());
      set(headers, "partition", origin.partition());
      set(headers, "offset", origin.offset());
    }
    set(headers, "event-time", eventTime);
    return headers;
  }

  private static void set(Headers headers, String name, Object value) {
    headers.remove("semel." + name).add("semel." + name, value.toString().getBytes(UTF_8));
  }

  private void write(String topic, Letter letter, Headers headers) {
    destination.write(topic, Item.NO_TIMESTAMP, letter.key(), letter.value(), headers.toArray());
    unsaved.merge(topic, 1L, Long::sum);
  }

  public void saved() {
    unsaved.forEach((topic, count) -> unsealed.merge(topic, count, Long::sum));
    unsaved.clear();
  }

  public void discard() {
    unsaved.clear();
  }

  /** Ends the open epoch, and returns how many records it sent to each topic. */
  public Map<String, Long> seal() {
    Map<String, Long> counts = Map.copyOf(unsealed);
    unsealed.clear();
    return counts;
  }
}
