package dev.semel.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.settings.Guarantee;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Effects are compared as short words: "offsets[0, 1]@5" is tasks 0 and 1 in generation 5. */
class CommitMachineTest {
  private static final Tenure A = new Tenure(new TaskId("in", 0), 1);
  private static final Tenure B = new Tenure(new TaskId("in", 1), 2);

  private CommitMachine machine;

  @BeforeEach
  void startExactlyOnce() {
    start(Guarantee.EXACTLY_ONCE);
  }

  private void start(Guarantee guarantee) {
    machine = new CommitMachine(guarantee);
    assertThat(words(machine.start())).containsExactly("OpenProducer");
    member(5, A, B);
    done();
  }

  @Test
  void commitsOffsetsThenRecordsAndOnlyThenApplies() {
    assertThat(seal(1, A, B)).containsExactly("offsets[0, 1]@5");
    assertThat(seal(2, A)).isEmpty();
    assertThat(done()).containsExactly("records[0, 1]");
    assertThat(done()).containsExactly("CommitRecords");
    assertThat(done()).containsExactly("apply 0", "apply 1", "settled 1", "offsets[0]@5");
  }

  @Test
  void anOutdatedProducerIsReplacedBetweenEpochsAndOnlyByAMember() {
    seal(1, A);
    assertThat(on(new Event.ProducerSuits(false))).isEmpty();
    seal(2, A);
    done();
    done();
    assertThat(done()).containsExactly("apply 0", "settled 1", "ConfirmMember");
    assertThat(done()).containsExactly("OpenProducer");
    on(new Event.ProducerSuits(true));
    assertThat(done()).containsExactly("offsets[0]@5");
  }

  @Test
  void anEpochThatIsTooLargeStillCountsIfItHasCommitted() {
    timeOutAsTooLarge();
    assertThat(stamps(Map.of(A, stamp(1)))).containsExactly("apply 0", "settled 1");
  }

  @Test
  void andOtherwiseItsTaskIsRewoundAndNothingIsResent() {
    timeOutAsTooLarge();
    assertThat(stamps(Map.of(A, stamp(0)))).hasSize(2).first().isEqualTo("rewind 0");
  }

  private void timeOutAsTooLarge() {
    seal(1, A);
    done();
    done();
    on(new Event.TooLarge(1));
    fail(FailureKind.TRANSIENT);
    on(new Event.WaitOver());
    done();
    done();
  }

  @Test
  void whenTheGenerationMovesKeptTasksResendAndLostOnesDrop() {
    seal(1, A, B);
    seal(2, A, B);

    assertThat(fail(FailureKind.GROUP_MOVED)).containsExactly("Abort");
    assertThat(done()).containsExactly("Wait");
    assertThat(member(6, A)).containsExactly("stamps[0]");
    assertThat(stamps(Map.of(A, stamp(0)))).containsExactly("offsets[0]@6");
    done();
    done();
    assertThat(done()).containsExactly("apply 0", "settled 1 in part", "offsets[0]@6");
  }

  @Test
  void aTaskThatLeftAndCameBackDoesNotSendItsOldWork() {
    seal(1, B);
    seal(2, A);
    member(7, new Tenure(A.task(), 3), B);
    done();
    done();

    assertThat(done()).containsExactly("apply 1", "settled 1", "settled 2 in part");
  }

  @ParameterizedTest
  @EnumSource(names = {"FENCED", "TRANSIENT", "UNKNOWN"})
  void aCommitThatThrewAndDidCommitIsAppliedAndNotResent(FailureKind kind) {
    failCommitAndReadStamps(kind);

    assertThat(stamps(Map.of(A, stamp(1), B, stamp(1))))
        .containsExactly("apply 0", "apply 1", "settled 1");
  }

  @Test
  void aCommitThatThrewAndDidNotCommitIsResent() {
    failCommitAndReadStamps(FailureKind.TRANSIENT);

    assertThat(stamps(Map.of(A, stamp(0), B, stamp(0)))).containsExactly("offsets[0, 1]@5");
  }

  @Test
  void aPendingOffsetIsAskedForAgain() {
    failCommitAndReadStamps(FailureKind.TRANSIENT);

    assertThat(stamps(Map.of(A, stamp(0)))).containsExactly("Wait");
    assertThat(on(new Event.WaitOver())).containsExactly("stamps[0, 1]");
  }

  @Test
  void aForeignStampVoidsTheTaskAndAllItsLaterParts() {
    failCommitAndReadStamps(FailureKind.TRANSIENT);
    seal(2, A, B);
    var sameNumberOtherRun = new OffsetAndMetadata(1, Stamp.of("w", "other", 1).encode());

    assertThat(stamps(Map.of(A, sameNumberOtherRun, B, stamp(1))))
        .containsExactly("rewind 0", "apply 1", "settled 1 in part", "offsets[1]@5");
    assertThat(on(new Event.Release(A))).containsExactly("released 0 in part");
  }

  @Test
  void aTornTransactionStopsThePipeline() {
    failCommitAndReadStamps(FailureKind.TRANSIENT);

    assertThat(stamps(Map.of(A, stamp(0), B, stamp(1)))).containsExactly("Stop");
  }

  private void failCommitAndReadStamps(FailureKind kind) {
    seal(1, A, B);
    done();
    done();
    assertThat(fail(kind)).containsExactly("Wait");
    assertThat(on(new Event.WaitOver())).containsExactly("ConfirmMember");
    assertThat(done()).containsExactly("OpenProducer");
    assertThat(done()).containsExactly("stamps[0, 1]");
  }

  @Test
  void aFencedWorkerOpensNoProducerWhileTheGroupDoesNotKnowIt() {
    seal(1, A);
    fail(FailureKind.FENCED);

    for (int i = 0; i < 50; i++) {
      assertThat(on(new Event.WaitOver())).containsExactly("ConfirmMember");
      assertThat(fail(FailureKind.GROUP_MOVED)).containsExactly("Wait");
    }
  }

  @Test
  void aFailedAbortReplacesTheProducer() {
    seal(1, A);
    fail(FailureKind.ABORTABLE);
    fail(FailureKind.ABORTABLE);

    assertThat(on(new Event.WaitOver())).containsExactly("ConfirmMember");
  }

  @Test
  void nothingIsSentWithoutAGeneration() {
    member(-1, A);

    assertThat(seal(1, A)).containsExactly("Wait");
    assertThat(member(6, A)).containsExactly("offsets[0]@6");
  }

  @Test
  void aTenureIsReleasedOnlyOnceNothingOfItIsInFlight() {
    seal(1, A);
    member(5, B);

    assertThat(on(new Event.Release(B))).containsExactly("released 1");
    assertThat(on(new Event.Release(A))).isEmpty();
    done();
    done();
    assertThat(done()).containsExactly("apply 0", "settled 1", "released 0");
  }

  @Test
  void stopsAtAFatalFailureAndThenDoesNothing() {
    seal(1, A);

    assertThat(fail(FailureKind.FATAL)).containsExactly("Stop");
    assertThat(seal(2, A)).isEmpty();
  }

  @Test
  void stopsAtTheTenthUnknownFailureInARow() {
    seal(1, A);
    for (int i = 0; i < 9; i++) {
      assertThat(fail(FailureKind.UNKNOWN)).containsExactly("Wait");
      on(new Event.WaitOver());
    }

    assertThat(fail(FailureKind.UNKNOWN)).containsExactly("Stop");
  }

  @Test
  void aReplyToNoCallBreaksAnInvariant() {
    assertThatThrownBy(this::done).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> stamps(Map.of())).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> fail(FailureKind.FENCED)).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void atLeastOnceCommitsOffsetsLastAndRepeatsOnlyWhatFailed() {
    start(Guarantee.AT_LEAST_ONCE);
    assertThat(seal(1, A)).containsExactly("records[0]");
    fail(FailureKind.TRANSIENT);
    assertThat(on(new Event.WaitOver())).containsExactly("OpenProducer");
    assertThat(done()).containsExactly("records[0]");
    done();
    assertThat(done()).containsExactly("CommitOffsetsAlone");
    fail(FailureKind.GROUP_MOVED);
    assertThat(member(6, A)).containsExactly("CommitOffsetsAlone");
    assertThat(done()).containsExactly("apply 0", "settled 1");
  }

  @Test
  void atMostOnceCommitsOffsetsFirstAndNeverResends() {
    start(Guarantee.AT_MOST_ONCE);
    assertThat(seal(1, A)).containsExactly("CommitOffsetsAlone");
    assertThat(done()).containsExactly("records[0]");

    assertThat(fail(FailureKind.TRANSIENT))
        .containsExactly("rewind 0", "settled 1 in part", "Wait");
    assertThat(on(new Event.WaitOver())).containsExactly("OpenProducer");
    assertThat(done()).isEmpty();
  }

  @Test
  void stampsOfThisFormatAreReadAndOthersAreNot() {
    assertThat(
            new Stamp(
                    "job-a",
                    "r",
                    7,
                    Uuid.ONE_UUID,
                    12,
                    TimeStatus.NONE,
                    Stamp.NONE_UNFINISHED,
                    0,
                    0,
                    0,
                    0)
                .encode())
        .isEqualTo("semel/1 writer=job-a run=r epoch=7 changelog=AAAAAAAAAAAAAAAAAAAAAQ:12");
    assertThat(
            Stamp.decode(
                "semel/1 writer=job-a run=r epoch=7 changelog=AAAAAAAAAAAAAAAAAAAAAQ:12 later=x"))
        .isEqualTo(
            new Stamp(
                "job-a",
                "r",
                7,
                Uuid.ONE_UUID,
                12,
                TimeStatus.NONE,
                Stamp.NONE_UNFINISHED,
                0,
                0,
                0,
                0));
    Stamp withDeadLetters = Stamp.of("w", "r", 1).withDeadLetters(3, 1_500);
    assertThat(withDeadLetters.encode()).endsWith(":0 redriven=3 dead=1500");
    assertThat(Stamp.decode(withDeadLetters.encode())).isEqualTo(withDeadLetters);
    Stamp withState = withDeadLetters.withNewestState(4);
    assertThat(withState.encode()).endsWith(" dead=1500 state=4");
    assertThat(Stamp.decode(withState.encode())).isEqualTo(withState);
    assertThat(Stamp.decode("")).isNull();
    assertThatThrownBy(() -> Stamp.decode("semel/2 anything")).hasMessageContaining("newer Semel");
  }

  private static OffsetAndMetadata stamp(long epoch) {
    return new OffsetAndMetadata(epoch, Stamp.of("w", "run", epoch).encode());
  }

  private static TopicPartition input(Tenure tenure) {
    return new TopicPartition("in", tenure.task().partition());
  }

  private List<String> seal(long epoch, Tenure... tenures) {
    var parts =
        Stream.of(tenures)
            .map(
                t ->
                    new Part(
                        t,
                        Map.of(input(t), stamp(epoch)),
                        Map.of(input(t), stamp(epoch - 1)),
                        new Outputs(new Outputs.Pool()),
                        new Changes(0)))
            .toList();
    return on(new Event.Sealed(epoch, parts));
  }

  @SuppressWarnings("removal") // Only a consumer should make one, and there is none here.
  private List<String> member(int generation, Tenure... tenures) {
    var group = new ConsumerGroupMetadata("g", generation, "m", Optional.empty());
    return on(new Event.MembershipChanged(new Membership(group, Set.of(tenures))));
  }

  private List<String> stamps(Map<Tenure, OffsetAndMetadata> found) {
    Map<TopicPartition, Optional<OffsetAndMetadata>> committed = new HashMap<>();
    found.forEach((tenure, offset) -> committed.put(input(tenure), Optional.of(offset)));
    return on(new Event.StampsRead(committed));
  }

  private List<String> done() {
    return on(new Event.Done());
  }

  private List<String> fail(FailureKind kind) {
    return on(new Event.Failed(kind, new RuntimeException(kind.name())));
  }

  private List<String> on(Event event) {
    return words(machine.on(event));
  }

  private static List<String> words(List<Effect> effects) {
    return effects.stream().map(CommitMachineTest::word).toList();
  }

  private static String word(Effect effect) {
    if (effect instanceof Effect.BeginWithOffsets begin) {
      return "offsets" + numbers(begin.offsets().keySet()) + "@" + begin.group().generationId();
    } else if (effect instanceof Effect.SendRecords send) {
      return "records" + numbers(send.parts().stream().map(part -> input(part.tenure())).toList());
    } else if (effect instanceof Effect.ReadStamps read) {
      return "stamps" + numbers(read.partitions());
    } else if (effect instanceof Effect.Apply apply) {
      return "apply " + apply.part().tenure().task().partition();
    } else if (effect instanceof Effect.Rewind rewind) {
      return "rewind " + rewind.tenure().task().partition();
    } else if (effect instanceof Effect.Settled settled) {
      return "settled " + settled.epoch() + (settled.whole() ? "" : " in part");
    } else if (effect instanceof Effect.Released released) {
      return "released "
          + released.tenure().task().partition()
          + (released.whole() ? "" : " in part");
    }
    return effect.getClass().getSimpleName();
  }

  private static List<Integer> numbers(Collection<TopicPartition> partitions) {
    return partitions.stream().map(TopicPartition::partition).sorted().toList();
  }
}
