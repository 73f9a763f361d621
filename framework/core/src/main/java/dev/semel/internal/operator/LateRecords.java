package dev.semel.internal.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.Origin;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.record.OutOfOrder;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.common.header.Headers;

/** Sets aside the records of one task that are late or dated in the future, and counts them. */
public final class LateRecords implements SavepointParticipant {
  private final Destination destination;
  private final String ownTopic;

  // By the topic that they went to.
  private final Map<String, Long> unsaved = new TreeMap<>();
  private final Map<String, Long> unsealed = new TreeMap<>();

  LateRecords(Destination destination, String ownTopic) {
    this.destination = destination;
    this.ownTopic = ownTopic;
  }

  /** Writes what entered the record's segment, unless this step has. */
  void add(OperatorContext step, RecordContext record) {
    OutOfOrder outOfOrder = requireNonNull(record.outOfOrder());
    if (!outOfOrder.refusedBy().get(step.step())) {
      outOfOrder.refusedBy().set(step.step());
      Headers headers = headersOf(outOfOrder.pendingRecord(), "late", record.eventTime());
      set(headers, "step", step.route().name());
      write(
          Objects.requireNonNullElse(outOfOrder.timeliness().lateTopic(), ownTopic),
          outOfOrder.pendingRecord(),
          headers);
    }
  }

  public void addFuture(String topic, PendingRecord pendingRecord, long eventTime) {
    write(topic, pendingRecord, headersOf(pendingRecord, "future", eventTime));
  }

  private static Headers headersOf(PendingRecord pendingRecord, String reason, long eventTime) {
    Headers headers = TopicSpec.editable(pendingRecord.headers());
    set(headers, "reason", reason);
    Origin origin = pendingRecord.origin();
    if (origin != null) {
      set(headers, "topic", origin.topic());
      set(headers, "partition", origin.partition());
      set(headers, "offset", origin.offset());
      headers.remove("semel.row");
      if (origin.row() != 0) {
        set(headers, "row", origin.row());
      }
    }
    set(headers, "event-time", eventTime);
    return headers;
  }

  private static void set(Headers headers, String name, Object value) {
    headers.remove("semel." + name).add("semel." + name, value.toString().getBytes(UTF_8));
  }

  private void write(String topic, PendingRecord pendingRecord, Headers headers) {
    destination.write(
        topic,
        RecordContext.NO_TIMESTAMP,
        pendingRecord.key(),
        pendingRecord.value(),
        headers.toArray());
    unsaved.merge(topic, 1L, Long::sum);
  }

  @Override
  public void saved() {
    unsaved.forEach((topic, count) -> unsealed.merge(topic, count, Long::sum));
    unsaved.clear();
  }

  @Override
  public void rollBack() {
    unsaved.clear();
  }

  /** Ends the open epoch, and returns how many records it sent to each topic. */
  public Map<String, Long> seal() {
    Map<String, Long> counts = Map.copyOf(unsealed);
    unsealed.clear();
    return counts;
  }
}
