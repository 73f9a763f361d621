package dev.semel.internal.task;

import dev.semel.internal.commit.RowCounts;
import dev.semel.internal.commit.Stamp;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Keeps the {@link RowCounts} of one task. Processing thread only. */
final class TaskRowCounts {
  private final TaskSink sink;
  private final TopicPartition firstInput;
  private final Map<String, Long> packedBefore = new HashMap<>();
  private final Map<TopicPartition, Long> unpacked = new HashMap<>();

  TaskRowCounts(TaskStart start, TaskSink sink) {
    this.sink = sink;
    this.firstInput =
        Collections.min(start.positions().keySet(), Comparator.comparing(TopicPartition::topic));
    start
        .committed()
        .forEach(
            (input, offset) -> {
              RowCounts counts = RowCounts.of(offset);
              counts.packed().forEach((id, count) -> packedBefore.merge(id, count, Long::sum));
              unpacked.put(input, counts.unpacked());
            });
  }

  /** Notes a run that can no longer be undone. */
  void took(Run run) {
    took(run.batch().partition(), run.batch().followedWithinPacks(run.from(), run.toExclusive()));
  }

  void took(TopicPartition input, long packedRows) {
    unpacked.merge(input, packedRows, Long::sum);
  }

  /** Returns the fields of an input's stamp, as of the last savepoint. */
  String fieldsOf(TopicPartition input) {
    Map<String, Long> packed = new HashMap<>();
    if (input.equals(firstInput)) {
      packed.putAll(packedBefore);
      sink.furtherRows().forEach((topic, rows) -> packed.merge(Stamp.idOf(topic), rows, Long::sum));
    }
    return new RowCounts(packed, unpacked.getOrDefault(input, 0L)).encode();
  }
}
