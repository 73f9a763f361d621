package dev.semel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.BadRecordException;
import dev.semel.Context;
import dev.semel.Json;
import dev.semel.Message;
import dev.semel.Origin;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.harness.Noise;
import dev.semel.it.PipelineTest;
import dev.semel.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** In each case the records before the bad one are committed, and nothing of it or after it is. */
class BadRecordTest extends PipelineTest {
  record Seen(List<Long> numbers) {}

  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 1);
  }

  @Test
  void aRecordThatCannotBeDecodedStopsEveryRunAtTheSamePlace() {
    sendNumbers(0, 2, 1);
    kafka.send(input, "k0", "{secret");
    sendNumbers(3, 5, 1);

    for (int run = 0; run < 2; run++) {
      var failure = stopsAt(copying(), 2, "read " + input);
      assertThat(failure)
          .hasMessageContaining("value cannot be decoded")
          .message()
          .doesNotContain("secret");
      assertThat(failure.thrownByUserCode()).isFalse();
    }
  }

  @Test
  void aThrowUndoesTheRecordsOutputsAndItsStateChangesInPlaceToo() throws Exception {
    sendNumbers(0, 5, 1);

    var failure = stopsAt(remembering(3), 3, "process (BadRecordTest.java:");

    assertThat(failure).hasMessageContaining("IllegalStateException: no").hasRootCauseMessage("no");
    assertThat(failure.thrownByUserCode()).isTrue();
    runToEnd(remembering(-1));
    awaitOutput(numbers(0, 5));
  }

  /** Emits how many numbers it had seen before, which it keeps in a list that it never sets. */
  private Pipeline remembering(long poison) {
    var seen = State.json("seen", Seen.class, new Seen(new ArrayList<>()));
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn)
        .process(
            (Message<String, Long> message, Context<String, Long> context) -> {
              List<Long> numbers = context.state(seen).get().numbers();
              context.emit((long) numbers.size());
              numbers.add(message.value());
              if (message.value() == poison) {
                throw new IllegalStateException("no");
              }
            },
            seen)
        .write(numbersOut);
    return job;
  }

  @Test
  void catchingALaterStepsFailureDoesNotHideIt() {
    sendNumbers(0, 5, 1);
    pipeline
        .read(numbersIn)
        .process(
            (Message<String, Long> message, Context<String, Long> context) -> {
              try {
                context.emit(message.value());
              } catch (ArithmeticException e) {
                assertThat(e).hasMessageContaining("zero");
              }
            })
        .filter(n -> 6 / (2 - n) != 0)
        .named("divide")
        .write(numbersOut);

    stopsAt(pipeline, 2, "divide");
  }

  @Test
  void aFailedBatchIsRetriedRecordByRecordToFindTheBadOne() {
    sendNumbers(0, 50, 1);
    pipeline
        .read(numbersIn)
        .mapBatch(
            batch -> batch.stream().map(Message::value).filter(n -> 99 / (31 - n) != 0).toList())
        .named("enrich")
        .write(numbersOut);

    stopsAt(pipeline, 31, "enrich");
  }

  @Test
  void aBatchThatFailsOnlyAsAWholeGoesThroughRecordByRecord() throws Exception {
    sendNumbers(0, 50, 1);
    pipeline.read(numbersIn).mapBatch(batch -> List.of(batch.get(0).value())).write(numbersOut);

    runToEnd(pipeline);

    awaitOutput(numbers(0, 50));
  }

  @Test
  void aBatchHandlerMustReturnOneResultForEachRecord() {
    sendNumbers(0, 5, 1);
    pipeline.read(numbersIn).mapBatch(batch -> List.<Long>of()).named("enrich").write(numbersOut);

    assertThat(failureOf(pipeline))
        .hasMessageContainingAll("offset 0", "'enrich'", "must return one for each");
  }

  @Test
  void aFailureAfterLatestPerKeyIsTracedToItsRecord() {
    sendNumbers(0, 5, 5);
    pipeline
        .read(numbersIn)
        .latestPerKey()
        .filter(n -> 6 / (2 - n) != 0)
        .named("divide")
        .write(numbersOut);

    stopsAt(pipeline, 2, "divide");
  }

  @Test
  void stateThatOutgrowsTheChangelogIsTracedToItsRecord() {
    sendNumbers(0, 5, 1);
    pipeline
        .read(numbersIn)
        .mapWithState(
            State.value("notes", Serdes.String(), ""),
            (n, notes) -> {
              notes.set(notes.get() + Noise.text(n, 400_000));
              return n;
            })
        .named("append")
        .write(numbersOut);

    assertThat(stopsAt(pipeline, 3, "append"))
        .hasMessageContainingAll("state 'notes'", "takes 1600", changelog, "1048588");
  }

  @Test
  void anOutputOverTheTopicsLimit() {
    kafka.createTopic(output, 1, Map.of("max.message.bytes", "5000"));
    sendNumbers(0, 5, 1);
    pipeline
        .read(numbersIn)
        .map(n -> n == 2 ? Noise.text(n, 7_000) : n.toString())
        .write(Topic.of(output, Serdes.String(), Serdes.String()));

    assertThat(stopsAt(pipeline, 2, "write " + output)).hasMessageContaining("is 5000");
  }

  @Test
  void manyOutputsJustUnderTheTopicsLimitAllArrive() throws Exception {
    kafka.createTopic(output, 1, Map.of("max.message.bytes", "5000"));
    sendNumbers(0, 200, 1);
    pipeline
        .read(numbersIn)
        .map(n -> "x".repeat(4_890))
        .write(Topic.of(output, Serdes.String(), Serdes.String()));

    runToEnd(pipeline);

    eventually(() -> assertThat(kafka.values(output)).hasSize(200));
  }

  @Test
  void anOutputDatedFarInTheFuture() {
    sendNumbers(0, 5, 1);
    long now = System.currentTimeMillis();
    pipeline.read(numbersIn).setTimestamp(n -> n == 2 ? now + 86_400_000 : now).write(numbersOut);

    assertThat(stopsAt(pipeline, 2, "write " + output)).hasMessageContaining("ahead of the clock");
  }

  @Test
  void anOutputWithoutAKeyToACompactedTopic() {
    kafka.createTopic(output, 1, Map.of("cleanup.policy", "compact"));
    sendNumbers(0, 2, 1);
    kafka.send(input, null, "2");

    assertThat(stopsAt(copying(), 2, "write " + output)).hasMessageContaining("compacted");
  }

  @Test
  void aRecordWithoutAKeyWhereStateIsKept() {
    sendNumbers(0, 2, 1);
    kafka.send(input, null, "2");
    pipeline
        .read(numbersIn)
        .mapWithState(State.list("all", Json.serde(Long.class)), (n, all) -> n)
        .named("keep")
        .write(numbersOut);

    assertThat(stopsAt(pipeline, 2, "keep")).hasMessageContaining("has no key");
  }

  @Test
  void anErrorStopsThePipelineWithoutBlamingTheRecord() throws Exception {
    sendNumbers(0, 5, 1);
    pipeline
        .read(numbersIn)
        .map(
            n -> {
              if (n == 3) {
                throw new NoClassDefFoundError("Missing");
              }
              return n;
            })
        .write(numbersOut);

    assertThat(failureOf(pipeline))
        .isNotInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("NoClassDefFoundError", "offset 3");
    runToEnd(copying());
    awaitOutput(numbers(0, 5));
  }

  private BadRecordException stopsAt(Pipeline job, int offset, String step) {
    var failure = failureOf(job);
    assertThat(failure)
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("topic " + input + ", partition 0, offset " + offset, "'" + step);
    var bad = (BadRecordException) failure;
    assertThat(bad.origin()).isEqualTo(new Origin(input, 0, offset));
    assertThat(bad.step()).startsWith(step);
    eventually(() -> assertThat(kafka.committed(name)).isEqualTo(offset));
    awaitOutput(numbers(0, offset));
    return bad;
  }
}
