package dev.semel.internal.rescale;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.control.RescaleLog;
import dev.semel.internal.control.Rescales;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.plan.KeySpaces;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;

/**
 * Where a stage stands. Making one checks that the pipeline is stopped, and that nothing is on its
 * way to or from the stage's old tasks.
 */
final class Standstill {
  private static final String WRITER = "rescale";
  private static final long PAUSE_MILLIS = 20;

  private final Target target;
  private final Deployed deployed;
  private final Map<TopicPartition, OffsetAndMetadata> offsets;

  Standstill(Target target, Deployed deployed) {
    this.target = target;
    this.deployed = deployed;
    deployed.checkStopped();
    List<String> shuffles =
        Stream.concat(target.stage().received().stream(), target.stage().sent().stream())
            .filter(shuffle -> shuffle.sink() == null)
            .map(shuffle -> shuffle.topic().name())
            .distinct()
            .toList();
    Map<String, TopicInfo> found = deployed.cluster().expect(shuffles);
    shuffles.forEach(topic -> deployed.log().checkIntact(topic, found.get(topic)));
    List<TopicPartition> touched = TopicInfo.partitionsOf(shuffles, found);
    List<TopicPartition> own =
        target.stage().inputs().stream().flatMap(topic -> oldPartitionsOf(topic).stream()).toList();
    this.offsets = stableOffsets(Stream.concat(own.stream(), touched.stream()).distinct().toList());
    touched.forEach(this::checkEmpty);
    long redrives = redrivesEnd();
    own.forEach(input -> checkAtRest(input, redrives));
  }

  /** Returns the advice for whatever is not drained. */
  static String drain(String pipeline) {
    return "Drain the pipeline first, with: semel run %s --to-end --keep-open".formatted(pipeline);
  }

  private SemelException undrained(String finding) {
    return new SemelException(
        finding
            + " "
            + drain(deployed.name())
            + (target.splits()
                ? ". Since its input has grown, that needs a version which keeps its tasks: "
                    + target.shuffleFirst()
                : ""));
  }

  private List<TopicPartition> oldPartitionsOf(String topic) {
    return IntStream.range(0, target.from())
        .mapToObj(task -> new TopicPartition(topic, task))
        .toList();
  }

  private Map<TopicPartition, OffsetAndMetadata> stableOffsets(List<TopicPartition> partitions) {
    long deadlineNanos = System.nanoTime() + deployed.patience().toNanos();
    Map<TopicPartition, Optional<OffsetAndMetadata>> stable =
        deployed.cluster().stableOffsets(partitions);
    while (!stable.keySet().containsAll(partitions)) {
      if (System.nanoTime() - deadlineNanos > 0) {
        throw new SemelException(
            "A transaction of the pipeline %s is still open.".formatted(deployed.name()));
      }
      Utils.sleep(PAUSE_MILLIS);
      stable = deployed.cluster().stableOffsets(partitions);
    }
    Map<TopicPartition, OffsetAndMetadata> found = new HashMap<>();
    stable.forEach((partition, offset) -> offset.ifPresent(one -> found.put(partition, one)));
    return found;
  }

  /** The marker of a transaction takes an offset too, so the offsets alone do not tell. */
  private void checkEmpty(TopicPartition shuffle) {
    OffsetAndMetadata offset = offsets.get(shuffle);
    deployed.read(
        shuffle,
        offset == null ? 0 : offset.offset(),
        batch -> {
          if (batch.size() > 0) {
            throw undrained(
                "The shuffle %s still holds records, in partition %d."
                    .formatted(shuffle.topic(), shuffle.partition()));
          }
        });
  }

  private long redrivesEnd() {
    TopicPartition redrives = target.plan().redrivePartition();
    return target.plan().policies().anyDeadLetters()
        ? deployed.cluster().endOffsets(List.of(redrives)).getOrDefault(redrives, 0L)
        : 0;
  }

  private void checkAtRest(TopicPartition input, long redrives) {
    TaskId task = new TaskId(target.stage().name(), input.partition());
    OffsetAndMetadata offset = offsets.get(input);
    if (offset == null || Stamp.decode(offset.metadata()) == null) {
      throw undrained(
          "The task %s has no offset of its own in the topic %s.".formatted(task, input.topic()));
    } else if (Stamp.timeOf(offset).closed()) {
      throw new SemelException(
          "The pipeline %s has been run to its end, which closes every window, so it cannot go on with any number of tasks."
              .formatted(deployed.name()));
    } else if (Stamp.timeOf(offset).due()) {
      throw undrained(
          "The task %s has work left: calls, retries, rows or timers that are due."
              .formatted(task));
    } else if (!Stamp.hasRedriven(offset, redrives)) {
      throw undrained("The task %s has yet to take redriven dead letters.".formatted(task));
    }
  }

  /** Reads all that waits in the sources, and throws if a record is not where its state will be. */
  void checkUnreadRecords() {
    for (String source : KeySpaces.keyedSourcesOf(target.stage())) {
      deployed
          .cluster()
          .startOffsets(target.input(source).partitionsOf(source))
          .forEach(
              (partition, start) -> {
                OffsetAndMetadata offset = offsets.get(partition);
                deployed.read(
                    partition,
                    Math.max(start, offset == null ? 0 : offset.offset()),
                    this::checkPlaces);
              });
    }
  }

  private void checkPlaces(InputBatch unread) {
    for (int i = 0; i < unread.size(); i++) {
      byte[] key = unread.key(i);
      if (key != null && Partitioning.of(key, target.to()) != unread.partition().partition()) {
        throw new SemelException(
            "The unread record at %s is misplaced: among %d partitions, Kafka's Java producer puts its key %s in partition %d. To go on, %s"
                .formatted(
                    unread.origin(i),
                    target.to(),
                    Texts.printable(key),
                    Partitioning.of(key, target.to()),
                    target.shuffleFirst()));
      }
    }
  }

  /** Returns the offset that a stamp of an old task says this changelog reaches. */
  long reachOf(Uuid changelog, int task) {
    return offsets.entrySet().stream()
        .filter(offset -> offset.getKey().partition() == task)
        .flatMap(offset -> Stream.ofNullable(Stamp.decode(offset.getValue().metadata())))
        .mapToLong(stamp -> stamp.changelogId().equals(changelog) ? stamp.changelogReach() : 0)
        .max()
        .orElse(0);
  }

  boolean sameAs(Standstill other) {
    return offsets.equals(other.offsets);
  }

  /** Returns what the new tasks start from. {@code changelogs} has the ids of the new ones. */
  RescaleLog.Switch handOver(Rescales.Attempt attempt, Map<String, String> changelogs) {
    long redriven =
        target.stage().inputs().stream()
            .flatMap(topic -> stampsOf(topic).stream())
            .mapToLong(Stamp::redriven)
            .min()
            .orElseThrow();
    Stamp own = Stamp.of(WRITER, String.valueOf(attempt.number()), 0).withDeadLetters(redriven, 0);
    Map<String, RescaleLog.Input> inputs = new TreeMap<>();
    for (String topic : target.stage().inputs()) {
      boolean source = target.stage().sources().contains(topic);
      inputs.put(
          topic,
          new RescaleLog.Input(
              target.input(topic).id().toString(),
              source ? null : deployed.cluster().setupOf(topic),
              source
                  ? oldPartitionsOf(topic).stream().map(one -> offsetOf(one).offset()).toList()
                  : List.of(),
              timesOf(topic).stream().map(time -> own.with(time).encode()).toList()));
    }
    return new RescaleLog.Switch(redriven, changelogs, inputs);
  }

  /** With the shuffle empty, a watermark that one of its partitions has reached holds for all. */
  private List<TimeStatus> timesOf(String topic) {
    List<TimeStatus> times = stampsOf(topic).stream().map(Stamp::time).toList();
    return target.splits()
        ? times
        : List.of(
            TimeStatus.at(times.stream().mapToLong(TimeStatus::watermark).max().orElseThrow()));
  }

  private List<Stamp> stampsOf(String topic) {
    return oldPartitionsOf(topic).stream()
        .map(one -> requireNonNull(Stamp.decode(offsetOf(one).metadata())))
        .toList();
  }

  private OffsetAndMetadata offsetOf(TopicPartition partition) {
    return requireNonNull(offsets.get(partition));
  }
}
