package dev.semel.internal.commit;

import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.settings.Guarantee;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Decides how one worker's epochs commit: events in, effects out. Commit thread only.
 *
 * <pre>
 * OPENING ─▶ IDLE ─▶ OFFSETS ─▶ RECORDS ─▶ COMMITTING ─▶ IDLE
 *
 * from OFFSETS, RECORDS or COMMITTING:
 *   the transaction is doomed   ─▶ ABORTING ──────────────▶ READING_STAMPS ─▶ IDLE
 *   its outcome is unknown      ─▶ CONFIRMING ─▶ OPENING ─▶ READING_STAMPS ─▶ IDLE
 * from IDLE: the producer is outdated ─▶ CONFIRMING ─▶ OPENING ─▶ IDLE
 * from anywhere: a fatal failure ─▶ STOPPED; before a repeat ─▶ WAITING
 * </pre>
 *
 * <p>Why a record counts once:
 *
 * <ul>
 *   <li>Epochs go one at a time and in order, so N+1, which was computed on top of N, cannot commit
 *       without it. Once a tenure loses a part, it loses all later ones.
 *   <li>A part is sent only with the group metadata of a {@link Membership} that lists its tenure.
 *       If the task has moved since, so has the generation, and the broker refuses the offsets. If
 *       it moves after they were accepted, its new owner waits for this transaction to end.
 *   <li>Offsets go before records, so a worker that is already fenced writes nothing at all.
 *   <li>After any failure nothing is resent until the transaction is over and the stamps are read:
 *       a commit that threw may have committed.
 *   <li>A store gets a part only once it is known to have committed.
 * </ul>
 *
 * <p>An epoch that is too large to commit in time is dropped once it is known not to have
 * committed. Its tasks start again, and do its work in smaller epochs.
 *
 * <p>The weaker guarantees take the same three steps without a transaction. At least once puts the
 * offsets last and repeats what failed; at most once puts them first and never resends.
 */
public final class CommitMachine {
  private static final int MAX_UNKNOWN_FAILURES = 10;
  private static final long FIRST_WAIT_MILLIS = 5;
  private static final long LONGEST_WAIT_MILLIS = 1_000;

  private enum Phase {
    OPENING,
    IDLE,
    OFFSETS,
    RECORDS,
    COMMITTING,
    ABORTING,
    CONFIRMING,
    READING_STAMPS,
    WAITING,
    STOPPED
  }

  /** A sealed epoch, less the parts that were dropped. */
  private static final class Pending {
    final long epoch;
    final List<Part> parts;
    boolean whole = true;

    Pending(long epoch, List<Part> parts) {
      this.epoch = epoch;
      this.parts = new ArrayList<>(parts);
    }
  }

  private final Guarantee guarantee;
  private final List<Phase> steps;

  /** Oldest first. Only the first is ever in flight. */
  private final Deque<Pending> queue = new ArrayDeque<>();

  /** Tenures that have lost a part. */
  private final Set<Tenure> voided = new HashSet<>();

  private final Set<Long> tooLarge = new HashSet<>();
  private final Set<Tenure> releasing = new LinkedHashSet<>();
  private List<Effect> effects = new ArrayList<>();
  private @Nullable Membership membership;
  private Phase phase = Phase.OPENING;
  private Phase afterWait = Phase.IDLE;

  /** A transaction was begun for the first epoch, and its outcome is not settled. */
  private boolean inDoubt;

  private boolean producerOutdated;
  private long nextWaitMillis = FIRST_WAIT_MILLIS;
  private int unknownFailures;

  public CommitMachine(Guarantee guarantee) {
    this.guarantee = guarantee;
    this.steps =
        guarantee == Guarantee.AT_LEAST_ONCE
            ? List.of(Phase.RECORDS, Phase.COMMITTING, Phase.OFFSETS)
            : List.of(Phase.OFFSETS, Phase.RECORDS, Phase.COMMITTING);
  }

  /** Returns the first effects. Opening the producer fences this worker's predecessor. */
  public List<Effect> start() {
    enter(Phase.OPENING);
    return takeEffects();
  }

  public List<Effect> on(Event event) {
    if (phase == Phase.STOPPED) {
      return List.of();
    }
    if (event instanceof Event.Sealed sealed) {
      queue.addLast(new Pending(sealed.epoch(), sealed.parts()));
    } else if (event instanceof Event.MembershipChanged changed) {
      onMembership(changed.membership());
    } else if (event instanceof Event.Release release) {
      releasing.add(release.tenure());
    } else if (event instanceof Event.ProducerSuits producer) {
      producerOutdated = !producer.suits();
    } else if (event instanceof Event.TooLarge large) {
      tooLarge.add(large.epoch());
    } else if (event instanceof Event.WaitOver) {
      endWait();
    } else if (event instanceof Event.Done) {
      onDone();
    } else if (event instanceof Event.StampsRead read) {
      onStamps(read.committed());
    } else if (event instanceof Event.Failed failed) {
      onFailed(failed.kind(), failed.cause());
    }
    while (phase == Phase.IDLE && !queue.isEmpty()) {
      enter(steps.get(0));
    }
    releaseFinishedTenures();
    return takeEffects();
  }

  private void onMembership(Membership latest) {
    boolean newGeneration = membership == null || !membership.group().equals(latest.group());
    membership = latest;
    if (newGeneration) {
      endWait();
    }
  }

  private void onDone() {
    switch (phase) {
      case OPENING -> enter(inDoubt ? Phase.READING_STAMPS : Phase.IDLE);
      case CONFIRMING -> enter(Phase.OPENING);
      case ABORTING -> waitThen(Phase.READING_STAMPS);
      case OFFSETS, RECORDS, COMMITTING -> {
        int next = steps.indexOf(phase) + 1;
        if (next < steps.size()) {
          enter(steps.get(next));
        } else {
          settle();
        }
      }
      default -> throw unexpected("A success");
    }
  }

  private void onFailed(FailureKind kind, RuntimeException cause) {
    if (phase == Phase.IDLE || phase == Phase.WAITING) {
      throw unexpected("A failure");
    }
    if (kind == FailureKind.FATAL
        || (kind == FailureKind.UNKNOWN && ++unknownFailures >= MAX_UNKNOWN_FAILURES)) {
      phase = Phase.STOPPED;
      effects.add(new Effect.Stop(cause));
    } else if (phase == Phase.CONFIRMING || phase == Phase.READING_STAMPS) {
      waitThen(phase);
    } else if (guarantee != Guarantee.EXACTLY_ONCE) {
      onFailedWithoutTransaction();
    } else if (steps.contains(phase)
        && (kind == FailureKind.GROUP_MOVED || kind == FailureKind.ABORTABLE)) {
      enter(Phase.ABORTING);
    } else {
      waitThen(membership == null ? Phase.OPENING : Phase.CONFIRMING);
    }
  }

  private void onFailedWithoutTransaction() {
    if (phase == Phase.OFFSETS) {
      waitThen(Phase.OFFSETS);
      return;
    }
    if (guarantee == Guarantee.AT_MOST_ONCE && phase != Phase.OPENING) {
      drop(part -> true); // Some of its records may have arrived.
      settle();
    }
    waitThen(Phase.OPENING);
  }

  private void onStamps(Map<TopicPartition, Optional<OffsetAndMetadata>> committed) {
    if (phase != Phase.READING_STAMPS) {
      throw unexpected("A reading of stamps");
    }
    dropEndedTenures();
    if (!committed.keySet().containsAll(offsets().keySet())) {
      waitThen(Phase.READING_STAMPS);
      return;
    }
    drop(part -> Outcome.of(part, committed) == Outcome.OVERTAKEN);
    Set<Outcome> outcomes =
        first().parts.stream().map(part -> Outcome.of(part, committed)).collect(Collectors.toSet());
    if (outcomes.size() > 1) {
      phase = Phase.STOPPED;
      effects.add(
          new Effect.Stop(
              new IllegalStateException(
                  "Kafka committed only some offsets of one transaction: " + offsets().keySet())));
    } else if (outcomes.contains(Outcome.NOT_COMMITTED)) {
      inDoubt = false;
      enter(Phase.IDLE);
    } else {
      settle();
    }
  }

  private void enter(Phase next) {
    phase = next;
    if (next == steps.get(0) || next == Phase.OFFSETS || next == Phase.READING_STAMPS) {
      // No transaction is open here. An ended tenure's outcome does not matter: its store holds
      // only committed data either way, and the next owner goes by the changelog.
      dropEndedTenures();
      if (next == steps.get(0) && tooLarge.contains(first().epoch)) {
        drop(part -> true);
      }
      if (first().parts.isEmpty()) {
        settle();
        return;
      }
    }
    if (next == steps.get(0) && producerOutdated) {
      enter(guarantee == Guarantee.EXACTLY_ONCE ? Phase.CONFIRMING : Phase.OPENING);
      return;
    }
    switch (next) {
      case OPENING -> effects.add(new Effect.OpenProducer());
      case OFFSETS -> sendOffsets();
      case RECORDS -> effects.add(new Effect.SendRecords(List.copyOf(first().parts)));
      case COMMITTING -> effects.add(new Effect.CommitRecords());
      case ABORTING -> effects.add(new Effect.Abort());
      // A timeout looks like a rival with our identity. A new producer would fence that rival,
      // which would fence us back, so only the one that the group knows may open one.
      case CONFIRMING -> effects.add(new Effect.ConfirmMember(membership().group().memberId()));
      case READING_STAMPS -> effects.add(new Effect.ReadStamps(offsets().keySet()));
      case IDLE, WAITING, STOPPED -> {}
    }
  }

  private void sendOffsets() {
    if (membership().group().generationId() < 0) {
      waitThen(Phase.OFFSETS); // The broker would take these offsets unchecked.
    } else if (guarantee == Guarantee.EXACTLY_ONCE) {
      inDoubt = true;
      effects.add(new Effect.BeginWithOffsets(offsets(), membership().group()));
    } else {
      Set<Tenure> tenures = first().parts.stream().map(Part::tenure).collect(Collectors.toSet());
      effects.add(new Effect.CommitOffsetsAlone(offsets(), tenures));
    }
  }

  /** Ends the first epoch. The parts that it still has are committed. */
  private void settle() {
    Pending done = queue.removeFirst();
    tooLarge.remove(done.epoch);
    done.parts.forEach(part -> effects.add(new Effect.Apply(part)));
    effects.add(new Effect.Settled(done.epoch, List.copyOf(done.parts), done.whole));
    if (!done.parts.isEmpty()) {
      nextWaitMillis = FIRST_WAIT_MILLIS;
      unknownFailures = 0;
    }
    inDoubt = false;
    phase = Phase.IDLE;
  }

  private void dropEndedTenures() {
    drop(part -> voided.contains(part.tenure()) || !holds(part.tenure()));
  }

  private void drop(Predicate<Part> test) {
    Pending pending = first();
    for (Iterator<Part> parts = pending.parts.iterator(); parts.hasNext(); ) {
      Part part = parts.next();
      if (test.test(part)) {
        parts.remove();
        pending.whole = false;
        if (voided.add(part.tenure()) && holds(part.tenure())) {
          effects.add(new Effect.Rewind(part.tenure()));
        }
      }
    }
  }

  private void releaseFinishedTenures() {
    for (Iterator<Tenure> tenures = releasing.iterator(); tenures.hasNext(); ) {
      Tenure tenure = tenures.next();
      if (queue.stream()
          .flatMap(pending -> pending.parts.stream())
          .noneMatch(part -> part.tenure().equals(tenure))) {
        tenures.remove();
        effects.add(new Effect.Released(tenure, !voided.remove(tenure)));
      }
    }
  }

  private void waitThen(Phase next) {
    phase = Phase.WAITING;
    afterWait = next;
    effects.add(new Effect.Wait(nextWaitMillis));
    nextWaitMillis = Math.min(LONGEST_WAIT_MILLIS, 2 * nextWaitMillis);
  }

  private void endWait() {
    if (phase == Phase.WAITING) {
      enter(afterWait);
    }
  }

  private Map<TopicPartition, OffsetAndMetadata> offsets() {
    Map<TopicPartition, OffsetAndMetadata> offsets = new LinkedHashMap<>();
    first().parts.forEach(part -> offsets.putAll(part.offsets()));
    return offsets;
  }

  private boolean holds(Tenure tenure) {
    return membership != null && membership.tenures().contains(tenure);
  }

  private Membership membership() {
    return Objects.requireNonNull(membership);
  }

  private Pending first() {
    return queue.getFirst();
  }

  private IllegalStateException unexpected(String what) {
    return new IllegalStateException(what + " was reported in the phase " + phase + ".");
  }

  private List<Effect> takeEffects() {
    List<Effect> taken = effects;
    effects = new ArrayList<>();
    return taken;
  }
}
