package dev.semel.cli.redrive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.ReceiptsStart;
import dev.semel.internal.control.Registry;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.plan.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What has become of the letters that were redriven before.
 *
 * <p>The order of reading matters: the copies, then the tasks' places, then the receipts. A letter
 * whose copy had expired, and which the tasks had then passed, has its receipt by now if it ever
 * will.
 */
final class History {
  enum Fate {
    /** It has had no effect, and no copy of it is on its way. */
    OPEN,
    /** It has had its effect, or will. */
    REDRIVEN,
    /** It has no receipt, but could have had its effect without one. */
    DOUBTFUL
  }

  private final Map<String, Long> copies = new HashMap<>();
  private final Set<String> receipts = new HashSet<>();
  private final ReceiptsStart since;
  private final long firstCopy;

  /** The offset of the redrive topic that all tasks have committed. */
  private final long passed;

  private final boolean expiredCopiesMayCommit;

  History(Connection connection, Registry registry) {
    Cluster cluster = connection.cluster();
    List<TopicPartition> redrives = List.of(Names.redrivePartition(connection.pipeline()));
    since = ReceiptsStart.of(registry);
    Map<TopicPartition, Long> starts = cluster.startOffsets(redrives);
    firstCopy = starts.getOrDefault(redrives.get(0), 0L);
    connection.read(
        starts,
        cluster.endOffsets(redrives),
        connection.patience(),
        batch -> {
          for (int i = 0; i < batch.size(); i++) {
            copies.put(keyOf(batch, i), batch.offset(i));
          }
        });

    List<TopicPartition> inputs = inputsOf(registry, cluster);
    Map<TopicPartition, OffsetAndMetadata> offsets = cluster.lastOffsets(inputs);
    passed = inputs.stream().mapToLong(input -> placeOf(offsets.get(input))).min().orElse(0);
    expiredCopiesMayCommit =
        passed < firstCopy
            && (!cluster.members().isEmpty()
                || !cluster.stableOffsets(inputs).keySet().containsAll(inputs));

    TopicPartition receipted = Names.receiptPartition(connection.pipeline());
    if (!cluster.describe(List.of(receipted.topic())).isEmpty()) {
      connection.read(
          List.of(receipted),
          batch -> {
            for (int i = 0; i < batch.size(); i++) {
              receipts.add(keyOf(batch, i));
            }
          });
    }
  }

  private static String keyOf(InputBatch batch, int index) {
    return new String(Objects.requireNonNullElse(batch.key(index), new byte[0]), UTF_8);
  }

  private static List<TopicPartition> inputsOf(Registry registry, Cluster cluster) {
    List<TopicPartition> inputs = new ArrayList<>();
    cluster
        .describe(
            registry.outline().stages().stream().flatMap(stage -> stage.inputs().stream()).toList())
        .forEach((topic, info) -> inputs.addAll(info.partitionsOf(topic)));
    return inputs;
  }

  private static long placeOf(@Nullable OffsetAndMetadata offset) {
    Stamp stamp = offset == null ? null : Stamp.decode(offset.metadata());
    return stamp == null ? 0 : stamp.redriven();
  }

  /** Throws if a letter that counts as {@link Fate#OPEN} could yet take effect. */
  void checkSettled() {
    if (expiredCopiesMayCommit) {
      throw new SemelException(
          "Earlier redrives have expired, and a task that may have read them has yet to commit. Run the command again once the pipeline has caught up, or has stopped.");
    }
  }

  Fate of(Uuid deadLetters, int partition, long offset) {
    String key = DeadLetter.redriveKey(deadLetters, partition, offset);
    if (receipts.contains(key)) {
      return Fate.REDRIVEN;
    }
    Long copy = copies.get(key);
    if (copy == null) {
      return firstCopy > 0 && since.mayMiss(deadLetters, partition, offset)
          ? Fate.DOUBTFUL
          : Fate.OPEN;
    }
    // Passed over for want of its step, or taken by an instance of a release without receipts.
    return copy >= since.redrivesEnd() && copy < passed ? Fate.DOUBTFUL : Fate.REDRIVEN;
  }
}
