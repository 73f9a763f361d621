package dev.semel.internal.kafka;

import static java.util.Objects.requireNonNull;

import dev.semel.StateUnavailableException;
import dev.semel.internal.model.InputBatch;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/** Reads a stretch of some partitions once, off the path of records. */
public final class RangeReader {
  private static final Duration POLL = Duration.ofMillis(100);

  /** Kafka warns of two clients with one id. */
  private static final AtomicLong READERS = new AtomicLong();

  private RangeReader() {}

  /**
   * Hands over all committed records that the partitions have now, once the transactions among them
   * have ended.
   */
  public static void readAll(
      Clients clients,
      Collection<TopicPartition> partitions,
      Duration patience,
      Consumer<InputBatch> each) {
    read(
        clients,
        clients.cluster().startOffsets(partitions),
        clients.cluster().endOffsets(partitions),
        patience,
        each);
  }

  /**
   * Hands over the committed records between two offsets of each partition, and gives up after so
   * long with none.
   */
  public static void read(
      Clients clients,
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> endsExclusive,
      Duration patience,
      Consumer<InputBatch> each) {
    Map<TopicPartition, Long> ends = new HashMap<>(endsExclusive);
    ends.entrySet().removeIf(end -> requireNonNull(starts.get(end.getKey())) >= end.getValue());
    ChangelogReader reader = clients.sideReader("read-" + READERS.incrementAndGet());
    try {
      ends.keySet()
          .forEach(partition -> reader.start(partition, requireNonNull(starts.get(partition))));
      for (long heardNanos = System.nanoTime(); !ends.isEmpty(); ) {
        for (InputBatch batch : reader.poll(POLL)) {
          long end = requireNonNull(ends.get(batch.partition()));
          each.accept(batch.before(end));
          if (batch.next().offset() >= end) {
            ends.remove(batch.partition());
            reader.stop(batch.partition());
          }
          heardNanos = System.nanoTime();
        }
        if (System.nanoTime() - heardNanos > patience.toNanos()) {
          throw new StateUnavailableException(
              "Cannot read "
                  + ends.keySet()
                  + " to the end: a broker is away, or an open transaction holds readers back.");
        }
      }
    } finally {
      reader.close();
    }
  }
}
