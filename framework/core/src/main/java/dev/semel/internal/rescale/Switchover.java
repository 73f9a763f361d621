package dev.semel.internal.rescale;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.RescaleLog;
import dev.semel.internal.control.Rescales.Attempt;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.Repartitioning;
import dev.semel.internal.kafka.TopicSetup;
import dev.semel.internal.kafka.Writer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Brings a stage's shuffles and offsets in line with a switch. It goes by the control topic alone,
 * so any command can do it, and one that is late must do no harm.
 */
final class Switchover {
  private final Deployed deployed;
  private final Attempt attempt;
  private final RescaleLog log;
  private final RescaleLog.Switch decision;
  private final Repartitioning cluster;

  Switchover(Deployed deployed, Attempt attempt) {
    this.deployed = deployed;
    this.attempt = attempt;
    this.log = deployed.log();
    this.decision = log.switchOf(attempt);
    this.cluster = deployed.cluster();
  }

  void finish() {
    try {
      decision.inputs().forEach(this::resize);
      Map<String, TopicInfo> topics = describe();
      Map<TopicPartition, OffsetAndMetadata> offsets = startsIn(topics);
      commit(offsets);
      log.end(attempt, topics, offsets.keySet());
    } catch (KafkaFault | SemelException e) {
      if (!log.ended(attempt)) {
        throw new SemelException(
            "%s The stage has switched to its new state, and the rescale is unfinished. Finish it with: %s"
                .formatted(e.getMessage(), attempt.again(deployed.name())),
            e);
      }
    }
  }

  /** Kafka cannot take partitions away. The shuffle is empty, so it is made anew. */
  private void resize(String topic, RescaleLog.Input input) {
    TopicSetup setup = input.shuffle();
    if (setup == null || log.ended(attempt)) {
      return;
    }
    if (attempt.to() > attempt.from()) {
      cluster.grow(topic, attempt.to());
      return;
    }
    Uuid old = Uuid.fromString(input.id());
    if (cluster.describe(List.of(topic)).values().stream()
        .anyMatch(info -> info.id().equals(old))) {
      cluster.delete(topic, old);
    }
    cluster.create(topic, attempt.to(), setup);
  }

  private Map<String, TopicInfo> describe() {
    Map<String, Integer> least = new TreeMap<>();
    decision.changelogs().keySet().forEach(topic -> least.put(topic, 1));
    decision.inputs().keySet().forEach(topic -> least.put(topic, attempt.to()));
    Map<String, TopicInfo> found = cluster.expect(least, Cluster.LONGEST_LAG);
    for (String topic : least.keySet()) {
      TopicInfo info = found.get(topic);
      RescaleLog.Input input = decision.inputs().get(topic);
      String id =
          input == null
              ? decision.changelogs().get(topic)
              : input.shuffle() == null ? input.id() : null;
      if (info == null || (id != null && !id.equals(info.id().toString()))) {
        throw new SemelException("The topic %s was deleted meanwhile.".formatted(topic));
      }
      if (input != null && input.shuffle() != null && info.partitions() != attempt.to()) {
        throw new SemelException(
            "The shuffle %s has %d partitions, and not %d."
                .formatted(topic, info.partitions(), attempt.to()));
      }
      // A source that has grown again is found so at the next start.
      found.put(
          topic, input == null ? info : new TopicInfo(info.id(), attempt.to(), info.replicas()));
    }
    return found;
  }

  private Map<TopicPartition, OffsetAndMetadata> startsIn(Map<String, TopicInfo> topics) {
    String changelog = attempt.changelogs().get(attempt.stage());
    List<String> read =
        decision.inputs().keySet().stream()
            .filter(topic -> requireNonNull(decision.inputs().get(topic)).shuffle() != null)
            .toList();
    Map<TopicPartition, Long> ends =
        cluster.endOffsets(
            TopicInfo.partitionsOf(
                Stream.concat(read.stream(), Stream.ofNullable(changelog)).toList(), topics));
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (int task = 0; task < attempt.to(); task++) {
      for (Map.Entry<String, RescaleLog.Input> named : decision.inputs().entrySet()) {
        RescaleLog.Input input = named.getValue();
        TopicPartition partition = new TopicPartition(named.getKey(), task);
        Stamp stamp =
            requireNonNull(Stamp.decode(input.stamps().get(task % input.stamps().size())));
        if (changelog != null) {
          stamp =
              stamp.reaching(
                  requireNonNull(topics.get(changelog)).id(),
                  requireNonNull(ends.get(new TopicPartition(changelog, task))));
        }
        long offset =
            task < input.offsets().size()
                ? input.offsets().get(task)
                : ends.getOrDefault(partition, 0L);
        offsets.put(partition, new OffsetAndMetadata(offset, stamp.encode()));
      }
    }
    return offsets;
  }

  /**
   * The offsets are pending before it looks whether another command has ended the rescale. If none
   * has, no worker has started, and any that starts now waits for this transaction. So a command
   * that stood still cannot set the offsets back.
   */
  private void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
    Writer writer = deployed.writer(attempt);
    try {
      writer.open();
      writer.beginWithOffsets(offsets, Writer.outsideOf(deployed.name()));
      if (log.ended(attempt)) {
        writer.abort();
      } else {
        writer.commit();
      }
    } finally {
      writer.close(Duration.ofSeconds(5));
    }
  }
}
