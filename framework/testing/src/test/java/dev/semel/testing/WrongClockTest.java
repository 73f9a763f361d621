package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.MINUTES;
import static dev.semel.testing.Timed.NOW;
import static dev.semel.testing.Timed.ROWS;
import static dev.semel.testing.Timed.TIME;
import static dev.semel.testing.Timed.at;
import static dev.semel.testing.Timed.counting;
import static dev.semel.testing.Timed.event;
import static dev.semel.testing.Timed.rows;
import static dev.semel.testing.Timed.send;
import static dev.semel.testing.Timed.total;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.BadRecordException;
import dev.semel.Pipeline;
import dev.semel.testing.Timed.Event;
import dev.semel.window.EventTime;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A clock that is ahead costs no honest record, and a time in the wrong unit is named. */
class WrongClockTest {
  private static final EventTime<Event> FIVE_SECONDS = TIME.disorder(Duration.ofSeconds(5));
  private static final long HALF_AN_HOUR = 1_800_000;

  private static void sendStamped(Simulation simulation, long millis) {
    simulation.send(EVENTS, new ProducerRecord<>("events", 0, millis, "k", new Event(millis, "")));
  }

  @SimulatedTest(faultSchedules = 3)
  void oneRecordAheadOfTheClockCostsNoLiveRecord(Simulation simulation) {
    simulation.partitions(1).start(counting(FIVE_SECONDS));
    sendStamped(simulation, NOW);
    sendStamped(simulation, NOW + HALF_AN_HOUR);
    for (int n = 1; n < 20; n++) {
      simulation.advance(Duration.ofSeconds(10));
      sendStamped(simulation, NOW + 10_000L * n);
    }
    assertThat(rows(simulation)).containsExactly("00:00 6", "00:01 6", "00:02 6");
    assertThat(total(simulation)).isEqualTo(21);
  }

  /**
   * The backlog is so old that the clock has passed the wrong time, or so young that it has not.
   */
  @ParameterizedTest
  @CsvSource({"0, 240", "5, 240", "0, 86400", "5, 86400"})
  void norAnyOfABacklog(int place, long ageSeconds) {
    for (var simulation :
        List.of(Simulation.withoutFaults(), Simulation.withFaults(place + ageSeconds))) {
      simulation.partitions(1).start(counting(FIVE_SECONDS));
      long start = NOW - 1_000 * ageSeconds;
      for (int n = 0; n < 20; n++) {
        if (n == place) {
          sendStamped(simulation, start + HALF_AN_HOUR);
        }
        sendStamped(simulation, start + 10_000L * n);
      }
      assertThat(total(simulation)).isEqualTo(21);
    }
  }

  @SimulatedTest
  void aTimeMovesTheWatermarkNoFurtherThanItsRecordsTimestamp(Simulation simulation) {
    simulation.partitions(1).start(counting(TIME));
    simulation.send(
        EVENTS, new ProducerRecord<>("events", 0, at("10:00:00"), "k", event("10:08:00")));
    simulation.advance(Duration.ZERO);
    sendStamped(simulation, at("10:00:10"));
    assertThat(rows(simulation.endInput())).containsExactly("10:00 1", "10:08 1");
  }

  /** In a backfill no timestamp says anything of the data. */
  @ParameterizedTest
  @CsvSource({"240, false", "86400, false", "86400, true"})
  void aTombstoneDoesNotTakeTheTimeOfAWrongRecordBeforeIt(long ageSeconds, boolean backfill) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline.read(EVENTS, TIME).window("n", MINUTES, Aggregate.count()).map(Timed::row).write(ROWS);
    var simulation = Simulation.withoutFaults().partitions(1).start(pipeline);
    long start = NOW - 1_000 * ageSeconds;
    for (long after : new long[] {0, 1_000, HALF_AN_HOUR, 2_000, 3_000}) {
      Event value = after == 2_000 ? null : new Event(start + after, "");
      simulation.send(
          EVENTS, new ProducerRecord<>("events", 0, backfill ? NOW : start + after, "k", value));
    }
    assertThat(rows(simulation.endInput())).map(row -> row.substring(6)).containsExactly("4", "1");
  }

  @SimulatedTest(faultSchedules = 3)
  void aTombstoneStaysAfterARealJump(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline.read(EVENTS, TIME).window("n", MINUTES, Aggregate.count()).map(Timed::row).write(ROWS);
    simulation.partitions(1).start(pipeline);
    Stream.of(event("10:00:00"), event("10:00:01"), event("12:00:00"), null, event("12:00:01"))
        .forEach(value -> simulation.send(EVENTS, "k", value));
    assertThat(rows(simulation.endInput())).containsExactly("10:00 2", "12:00 3");
  }

  @SimulatedTest(faultSchedules = 5)
  void aProducerThatGivesEveryRecordOneTimestampStillClosesWindows(Simulation simulation) {
    simulation.partitions(1).start(counting(TIME));
    for (int minute = 0; minute < 8; minute++) {
      Event event = new Event(NOW + 60_000L * minute, "");
      simulation.send(EVENTS, new ProducerRecord<>("events", 0, at("01:00:00"), "k", event));
      simulation.advance(Duration.ofMinutes(1));
      if (minute % 2 == 1) {
        simulation.restart();
      }
    }
    assertThat(rows(simulation)).hasSize(7).startsWith("00:00 1").endsWith("00:06 1");
    assertThat(total(simulation)).isEqualTo(8);
  }

  @SimulatedTest
  void aTombstoneOfSuchAProducerStaysWithItsRecords(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline.read(EVENTS, TIME).window("n", MINUTES, Aggregate.count()).map(Timed::row).write(ROWS);
    simulation.partitions(1).start(pipeline);
    Stream.of(event("10:00:00"), null, event("12:00:00"), null)
        .forEach(
            value ->
                simulation.send(
                    EVENTS, new ProducerRecord<>("events", 0, at("01:00:00"), "k", value)));
    assertThat(rows(simulation.endInput())).containsExactly("10:00 2", "12:00 2");
  }

  @SimulatedTest
  void oneUploadFromAWrongClockDoesNotDiscreditItsTimestamp(Simulation simulation) {
    simulation.partitions(1).start(counting(TIME));
    sendStamped(simulation, at("10:00:00"));
    for (String wrong : List.of("13:00:00", "13:20:00", "13:40:00")) {
      simulation.send(EVENTS, new ProducerRecord<>("events", 0, at("10:00:05"), "k", event(wrong)));
    }
    simulation.advance(Duration.ofHours(1));
    sendStamped(simulation, at("10:00:10"));
    assertThat(rows(simulation.endInput()))
        .containsExactly("10:00 2", "13:00 1", "13:20 1", "13:40 1");
  }

  @SimulatedTest
  void aProducerThatIsAlwaysTwoSecondsFastStillClosesWindows(Simulation simulation) {
    simulation.partitions(1).start(counting(TIME));
    for (int n = 0; n <= 12; n++) {
      simulation.advance(Duration.ofSeconds(n == 0 ? 0 : 10));
      sendStamped(simulation, NOW + 10_000L * n + 2_000);
    }
    assertThat(rows(simulation)).containsExactly("00:00 6", "00:01 6");
  }

  @SimulatedTest(faultSchedules = 5)
  void aTimerFiresAcrossARealJumpBeforeTheRecordThatConfirmsIt(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, TIME)
        .<String>processWithTimers(
            "t",
            (message, context) -> {
              context.emit(message.value().text());
              context.setEventTimer(at("11:00:00"));
            },
            (timer, context) -> context.emit("timer"))
        .write(ROWS);
    simulation.partitions(1).start(pipeline);
    Stream.of("10:00:00", "12:00:00", "12:00:01")
        .forEach(time -> simulation.send(EVENTS, "k", event(time)));
    assertThat(rows(simulation)).startsWith("10:00:00", "12:00:00", "timer", "12:00:01");
  }

  @ParameterizedTest
  @CsvSource({
    "1717243200, seconds: multiply",
    "1717243200000000, microseconds",
    "1717243200000000000, nanoseconds"
  })
  void aTimeInAnotherUnitIsNamed(long time, String unit) {
    var simulation = Simulation.withoutFaults().partitions(1).start(counting(TIME));
    send(simulation, 0, time);
    assertThatThrownBy(() -> rows(simulation))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("looks like " + unit);
  }

  @SimulatedTest
  void soIsThatOfATimer(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, TIME)
        .<String>processWithTimers(
            "t",
            (message, context) -> context.setEventTimer(message.eventTimeMillis() / 1_000 + 60),
            (timer, context) -> {})
        .write(ROWS);
    simulation.start(pipeline).send(EVENTS, "k", event("10:00:00"));
    assertThatThrownBy(() -> rows(simulation))
        .hasMessageContainingAll("the timer's time", "looks like seconds");
  }

  @Test
  void timesThatReallyLieIn1970AreTaken() {
    var fromZero = Simulation.withoutFaults().partitions(1).start(counting(TIME));
    LongStream.of(0, 1_717_243_200).forEach(time -> send(fromZero, 0, time));
    assertThat(total(fromZero)).isEqualTo(2);

    var allowed = Simulation.withoutFaults().partitions(1).start(counting(TIME.allowEarly1970()));
    send(allowed, 0, 1_717_243_200);
    assertThat(total(allowed)).isEqualTo(1);
  }
}
