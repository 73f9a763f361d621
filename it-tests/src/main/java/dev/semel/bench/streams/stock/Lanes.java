package dev.semel.bench.streams.stock;

import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;

/**
 * A repartition that keeps the order of time. In one topic, the fastest input partition would close
 * the windows of the others, and no grace covers how far two threads can drift apart. So each input
 * partition writes a topic of its own, and the task that merges them takes the oldest record first.
 */
public final class Lanes {
  public static final int INPUT_PARTITIONS = 4;

  /**
   * For {@code max.task.idle.ms}: lanes merge in order only while a task waits for an empty one.
   */
  public static final String IDLE_MILLIS = "60000";

  private Lanes() {}

  public static <K, V> KStream<K, V> repartition(
      KStream<K, V> stream, Serde<K> keys, Serde<V> values, int partitions) {
    return IntStream.range(0, INPUT_PARTITIONS)
        .mapToObj(
            lane ->
                stream
                    .processValues(() -> new OnlyPartition<K, V>(lane))
                    .repartition(
                        Repartitioned.with(keys, values)
                            .withName("lane-" + lane)
                            .withNumberOfPartitions(partitions)))
        .reduce(KStream::merge)
        .orElseThrow();
  }

  private static final class OnlyPartition<K, V> extends ContextualFixedKeyProcessor<K, V, V> {
    private final int partition;
    private boolean open;

    OnlyPartition(int partition) {
      this.partition = partition;
    }

    @Override
    public void init(FixedKeyProcessorContext<K, V> context) {
      super.init(context);
      int own = context.taskId().partition();
      if (own >= INPUT_PARTITIONS) {
        throw new IllegalStateException(
            "Each input must have " + INPUT_PARTITIONS + " partitions.");
      }
      open = own == partition;
    }

    @Override
    public void process(FixedKeyRecord<K, V> record) {
      if (open) {
        context().forward(record);
      }
    }
  }
}
