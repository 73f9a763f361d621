package dev.semel.internal.kafka;

import static dev.semel.internal.kafka.Answers.awaitUnless;

import dev.semel.internal.model.FailureKind;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Asks partitions' leaders for offsets. The admin client looks for a missing leader without a pause
 * until the call times out, so the partitions that are known to have none are not asked.
 * Thread-safe.
 */
final class LogOffsets {
  private static final String ACTION = "list offsets";
  private static final Duration PROMPT = Duration.ofSeconds(1);

  /** Outlasts an election after a broker's session has timed out. */
  private static final Duration ELECTION = Duration.ofSeconds(20);

  private static final Duration ELECTION_PAUSE = Duration.ofMillis(100);

  private final Admin admin;
  private final TopicLookup topics;

  /** Those whose last question failed, such as for a leader that this client cannot reach. */
  private final Set<TopicPartition> silent = ConcurrentHashMap.newKeySet();

  LogOffsets(Admin admin, TopicLookup topics) {
    this.admin = admin;
    this.topics = topics;
  }

  /** Waits for an election, and throws unless every partition answers in the end. */
  Map<TopicPartition, Long> ofAll(Collection<TopicPartition> partitions, OffsetSpec spec) {
    long deadlineNanos = System.nanoTime() + ELECTION.toNanos();
    Map<TopicPartition, Long> offsets = new HashMap<>();
    Set<TopicPartition> missing = new HashSet<>(partitions);
    while (true) {
      offsets.putAll(ofLed(missing, spec));
      missing.removeAll(offsets.keySet());
      if (missing.isEmpty()) {
        return offsets;
      }
      if (System.nanoTime() - deadlineNanos >= 0) {
        throw new KafkaFault(
            FailureKind.TRANSIENT,
            OffsetErrors.noLeader(missing)
                + " Check the brokers that hold the replicas, and try again.",
            null);
      }
      Answers.pause(ACTION, ELECTION_PAUSE);
    }
  }

  /** Waits for a leader that is slow, but not for one that is missing or has failed to answer. */
  Map<TopicPartition, Long> ofLed(Collection<TopicPartition> partitions, OffsetSpec spec) {
    List<TopicPartition> asked = topics.withLeader(partitions);
    ListOffsetsResult answers = ask(asked, spec, new ListOffsetsOptions());
    asked.forEach(partition -> noteOutcome(partition, answers));
    Set<TopicPartition> awaited = new HashSet<>(asked);
    while (!awaited.isEmpty()) {
      long deadlineNanos = System.nanoTime() + PROMPT.toNanos();
      awaited.removeIf(
          partition ->
              Answers.endsBy(ACTION, answers.partitionResult(partition), deadlineNanos)
                  || silent.contains(partition));
      topics.lookAgainAt(awaited);
      awaited.removeIf(partition -> !topics.hadLeader(partition));
    }
    return collect(
        asked.stream().filter(partition -> answers.partitionResult(partition).isDone()).toList(),
        answers);
  }

  private void noteOutcome(TopicPartition partition, ListOffsetsResult answers) {
    var unused =
        answers
            .partitionResult(partition)
            .whenComplete(
                (answer, failure) -> {
                  if (failure == null) {
                    silent.remove(partition);
                  } else {
                    silent.add(partition);
                  }
                });
  }

  /** Waits for no leader for long. */
  Map<TopicPartition, Long> stableEnds(Collection<TopicPartition> partitions) {
    List<TopicPartition> asked = topics.withLeader(partitions);
    var options =
        new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs((int) PROMPT.toMillis());
    return collect(asked, ask(asked, OffsetSpec.latest(), options));
  }

  private ListOffsetsResult ask(
      Collection<TopicPartition> partitions, OffsetSpec spec, ListOffsetsOptions options) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    partitions.forEach(partition -> request.put(partition, spec));
    return request.isEmpty()
        ? new ListOffsetsResult(Map.of())
        : admin.listOffsets(request, options);
  }

  private static Map<TopicPartition, Long> collect(
      Collection<TopicPartition> partitions, ListOffsetsResult answers) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (TopicPartition partition : partitions) {
      awaitUnless(ACTION, answers.partitionResult(partition), RetriableException.class)
          .ifPresent(found -> offsets.put(partition, found.offset()));
    }
    return offsets;
  }
}
