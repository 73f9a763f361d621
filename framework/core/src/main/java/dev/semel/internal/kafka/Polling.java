package dev.semel.internal.kafka;

import dev.semel.SemelException;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecords;

/** Turns a consumer's poll into batches. */
final class Polling {
  private Polling() {}

  /** Goes by {@code nextOffsets}, which also has the partitions that only passed markers. */
  static List<InputBatch> batches(
      ConsumerRecords<ByteBuffer, ByteBuffer> polled, boolean moreWaiting) {
    List<InputBatch> batches = new ArrayList<>();
    if (!polled.nextOffsets().keySet().containsAll(polled.partitions())) {
      throw new SemelException(
          "A consumer interceptor returned records without their next offsets. It must use the"
              + " constructor of ConsumerRecords that takes both.");
    }
    polled
        .nextOffsets()
        .forEach(
            (partition, next) ->
                batches.add(
                    new InputBatch(
                        partition, polled.records(partition), Position.of(next), moreWaiting)));
    return batches;
  }
}
