package dev.semel.cli.redrive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.Registry;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Outline;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Copies dead letters to the redrive topic, from which the pipeline's tasks take them.
 *
 * <p>A copy's key names its dead letter, so that topic is also the record of what has been
 * redriven. All runs for one pipeline share a transactional id, and each reads that record only
 * after it has fenced the one before. So none copies a letter twice, however the others end.
 */
public final class Redrive {
  private final Connection connection;
  private final String deadLetters;
  private final TopicPartition redrives;

  public Redrive(Connection connection) {
    this.connection = connection;
    this.deadLetters = Names.deadLetterTopic(connection.pipeline());
    this.redrives = Names.redrivePartition(connection.pipeline());
  }

  /** {@code chosen} gets each letter with its place, as PARTITION:OFFSET. */
  public Listing run(BiPredicate<String, DeadLetter> chosen, boolean execute) {
    Map<String, Cluster.TopicInfo> topics =
        connection.cluster().describe(List.of(deadLetters, redrives.topic()));
    Cluster.TopicInfo info = topics.get(deadLetters);
    if (info == null || !topics.containsKey(redrives.topic())) {
      throw new SemelException(
          "The topic %s does not exist: no pipeline named %s has run with a policy of dead letters."
              .formatted(info == null ? deadLetters : redrives.topic(), connection.pipeline()));
    }
    if (execute) {
      checkOffsetsStamped();
    }
    Registry registry = connection.registry();
    Map<Integer, Long> outdated = registry.outdatedDeadLetters(info.id());
    Outline plan = registry.outline();
    Listing listing = new Listing();
    try (Copier copier = execute ? new Copier(connection, redrives) : null) {
      Set<String> done = redriven();
      connection.read(
          info.partitionsOf(deadLetters),
          batch -> {
            for (int i = 0; i < batch.size(); i++) {
              DeadLetter dead = DeadLetter.read(batch, i);
              String place = batch.partition().partition() + ":" + batch.offset(i);
              String key =
                  DeadLetter.redriveKey(info.id(), batch.partition().partition(), batch.offset(i));
              if (dead == null) {
                listing.addForeign();
              } else if (chosen.test(place, dead)
                  && listing.add(
                      place,
                      dead,
                      done.contains(key)
                          ? "redriven before"
                          : obstacle(
                              dead,
                              batch.offset(i)
                                  < outdated.getOrDefault(batch.partition().partition(), 0L),
                              plan))
                  && copier != null) {
                copier.add(key, dead.letter().value(), DeadLetter.redriveHeaders(batch, i));
              }
            }
            if (copier != null) {
              copier.commit();
            }
          });
    }
    return listing;
  }

  /** Returns why a letter cannot be fed back, or nothing. */
  private static String obstacle(DeadLetter dead, boolean outdated, Outline plan) {
    String segment = dead.letter().segment();
    String subject = segment.substring(segment.indexOf(' ') + 1);
    boolean known =
        plan.stages().stream()
            .anyMatch(
                stage ->
                    (segment.startsWith("topic ") ? stage.inputs() : stage.states())
                        .contains(subject));
    return outdated
        ? "from before the state was reset"
        : !dead.whole()
            ? "too large to have been kept whole"
            : known ? "" : "for the " + segment + ", which the pipeline no longer has";
  }

  private Set<String> redriven() {
    Set<String> keys = new HashSet<>();
    connection.read(
        List.of(redrives),
        batch -> {
          for (int i = 0; i < batch.size(); i++) {
            keys.add(new String(Objects.requireNonNullElse(batch.key(i), new byte[0]), UTF_8));
          }
        });
    return keys;
  }

  /**
   * A task that finds its offsets set by hand cannot know how far it had come in the redrives, and
   * skips them all.
   */
  private void checkOffsetsStamped() {
    Map<TopicPartition, OffsetAndMetadata> offsets = connection.cluster().allOffsets();
    offsets.forEach(
        (partition, offset) -> {
          if (Stamp.decode(offset.metadata()) == null) {
            throw new SemelException(
                "The offset of %s was set by hand. Run the pipeline once before you redrive."
                    .formatted(partition));
          }
        });
  }
}
