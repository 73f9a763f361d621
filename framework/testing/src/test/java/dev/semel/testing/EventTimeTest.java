package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.BadRecordException;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.internal.sim.Simulator;
import dev.semel.window.EventTime;
import dev.semel.window.Windows;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** Watermarks and windows, as an author would test them. */
class EventTimeTest {
  private static final Topic<String, Instant> TIMES = Topic.json("times", Instant.class);
  private static final Topic<String, Instant> ASIDE = Topic.json("aside", Instant.class);
  private static final Topic<String, String> ROWS = Topic.json("rows", String.class);
  private static final EventTime<Instant> TIME = EventTime.of(Instant::toEpochMilli);
  private static final EventTime<Instant> IDLING = TIME.idleAfter(Duration.ofMinutes(1));
  private static final Windows MINUTES = Windows.tumbling(Duration.ofMinutes(1));

  private static Pipeline counting(EventTime<Instant> time, Windows windows) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(TIMES, time)
        .shuffle(Topic.json("by-key", Instant.class))
        .window("count", windows, Aggregate.count())
        .map(
            window ->
                window.start()
                    + " "
                    + Duration.between(window.start(), window.end())
                    + " "
                    + window.value()
                    + (window.isFinal() ? "" : " so far"))
        .write(ROWS);
    return pipeline;
  }

  private static void send(Simulation simulation, int partition, String... times) {
    for (String time : times) {
      Instant instant = Instant.parse(time.contains("T") ? time : "2024-06-01T" + time + "Z");
      simulation.send(TIMES, new ProducerRecord<>("times", partition, "k", instant));
    }
  }

  @SimulatedTest(faultSchedules = 10)
  void anEmptyPartitionHoldsAWindowOnlyUntilItIsIdleAndTheLastWindowClosesToo(
      Simulation simulation) {
    simulation.partitions(2).start(counting(TIME.idleAfter(Duration.ofSeconds(5)), MINUTES));
    send(simulation, 0, "10:00:10", "10:02:00");

    assertThat(simulation.advance(Duration.ofSeconds(4)).values(ROWS, "k")).isEmpty();
    assertThat(simulation.advance(Duration.ofSeconds(1)).values(ROWS, "k"))
        .containsExactly("2024-06-01T10:00:00Z PT1M 1");
    assertThat(simulation.advance(Duration.ofSeconds(59)).values(ROWS, "k")).hasSize(1);
    assertThat(simulation.advance(Duration.ofSeconds(1)).values(ROWS, "k"))
        .hasSize(2)
        .endsWith("2024-06-01T10:02:00Z PT1M 1");
  }

  @SimulatedTest
  void anIdlePartitionFollowsAnActiveOneAndNoFurther(Simulation simulation) {
    simulation
        .partitions(2)
        .start(counting(TIME.idleAfter(Duration.ofSeconds(5)).setAsideTo("aside"), MINUTES));
    simulation.advance(Duration.ofSeconds(5));
    send(simulation, 0, "10:00:10", "10:01:30");
    assertThat(simulation.advance(Duration.ZERO).values(ROWS, "k"))
        .containsExactly("2024-06-01T10:00:00Z PT1M 1");

    send(simulation, 1, "10:00:59", "10:01:30");

    assertThat(simulation.endInput().values(ROWS, "k")).endsWith("2024-06-01T10:01:00Z PT1M 2");
    assertThat(simulation.values(ASIDE, "k"))
        .containsExactly(Instant.parse("2024-06-01T10:00:59Z"));
  }

  @SimulatedTest(faultSchedules = 10)
  void aFarFutureRecordIsSetAsideAndMovesNothing(Simulation simulation) {
    simulation.partitions(1).start(counting(TIME.setAsideTo("aside"), MINUTES));
    send(simulation, 0, "09:00:05", "2099-01-01T00:00:00Z", "09:00:20", "09:00:40", "09:05:00");

    assertThat(simulation.values(ROWS, "k")).containsExactly("2024-06-01T09:00:00Z PT1M 3");
    var record = simulation.records(ASIDE).get(0);
    assertThat(simulation.records(ASIDE)).hasSize(1);
    assertThat(record.headers().lastHeader("semel.reason").value())
        .asString(UTF_8)
        .isEqualTo("future");
    assertThat(record.headers().lastHeader("semel.offset").value()).asString(UTF_8).isEqualTo("1");
  }

  @SimulatedTest
  void aPartitionThatGetsOnlyFutureRecordsGoesIdle(Simulation simulation) {
    simulation.partitions(2).start(counting(IDLING.setAsideTo("aside"), MINUTES));
    for (String time : List.of("10:00:10", "10:01:10", "10:01:20")) {
      send(simulation, 0, time);
      send(simulation, 1, "2099-01-01T00:00:00Z");
      simulation.advance(Duration.ofSeconds(30));
    }

    assertThat(simulation.values(ROWS, "k")).containsExactly("2024-06-01T10:00:00Z PT1M 1");
  }

  @SimulatedTest
  void oneLongSilenceClosesTheLastWindow(Simulation simulation) {
    send(simulation.start(counting(IDLING, MINUTES)), 0, "10:00:10");

    assertThat(simulation.advance(Duration.ofMinutes(2)).values(ROWS, "k")).hasSize(1);
  }

  @SimulatedTest
  void anIdlePartitionDoesNotFollowAnotherPastTheClock(Simulation simulation) {
    simulation.partitions(2).start(counting(IDLING.setAsideTo("aside"), MINUTES));
    send(simulation, 0, "2025-01-01T00:59:00Z");
    simulation.advance(Duration.ofMinutes(2));

    send(simulation, 1, "2025-01-01T00:02:00Z");

    assertThat(simulation.records(ASIDE)).isEmpty();
  }

  @SimulatedTest
  void timeSpentBehindAnActivePartitionDoesNotCountAsSilence(Simulation simulation) {
    simulation
        .partitions(2)
        .start(counting(IDLING.setAsideTo("aside"), MINUTES))
        .advance(Duration.ofMinutes(1));
    send(simulation, 0, "10:00:10");
    simulation.advance(Duration.ofSeconds(61));

    send(simulation, 0, "10:00:12");
    assertThat(simulation.records(ASIDE)).isEmpty();
    assertThat(simulation.values(ROWS, "k")).isEmpty();
  }

  @SimulatedTest
  void withNowhereToGoAFarFutureRecordIsABadRecord(Simulation simulation) {
    simulation.partitions(1).start(counting(TIME, MINUTES));
    send(simulation, 0, "09:00:05", "2099-01-01T00:00:00Z");

    assertThatThrownBy(() -> simulation.records(ROWS))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("offset 1", "2099-01-01T00:00:00Z", "ahead of the clock");
  }

  @SimulatedTest
  void daysFollowTheirTimeZoneThroughItsChanges(Simulation simulation) {
    simulation
        .start(counting(TIME, Windows.days(ZoneId.of("Europe/Berlin"))))
        .advance(Duration.ofDays(365));
    send(
        simulation,
        0,
        "2025-03-30T12:00:00Z",
        "2025-10-25T22:30:00Z",
        "2025-10-26T22:30:00Z",
        "2025-10-26T23:30:00Z");

    assertThat(simulation.endInput().values(ROWS, "k"))
        .containsExactly(
            "2025-03-29T23:00:00Z PT23H 1",
            "2025-10-25T22:00:00Z PT25H 2",
            "2025-10-26T23:00:00Z PT24H 1");
  }

  @Test
  void weeksAndMonthsStartWhereTheCalendarDoes() {
    ZoneId zone = ZoneId.of("America/New_York");
    Map<Windows, String> expected =
        Map.of(
            Windows.weeks(DayOfWeek.SUNDAY, zone),
            "2024-02-25T05:00:00Z PT168H 1",
            Windows.months(zone),
            "2024-02-01T05:00:00Z PT696H 1");
    expected.forEach(
        (windows, row) -> {
          var simulation = Simulation.withoutFaults().start(counting(TIME, windows));
          send(simulation, 0, "2024-03-01T04:59:59Z");
          assertThat(simulation.endInput().values(ROWS, "k")).containsExactly(row);
        });
  }

  @SimulatedTest
  void earlyUpdatesComeForEveryOpenWindowAndTheFinalResultOnce(Simulation simulation) {
    var windows = Windows.hopping(Duration.ofMinutes(2), Duration.ofMinutes(1)).withEarlyUpdates();
    simulation.partitions(1).start(counting(TIME, windows));
    send(simulation, 0, "10:00:10");
    assertThat(simulation.values(ROWS, "k"))
        .containsExactly(
            "2024-06-01T09:59:00Z PT2M 1 so far", "2024-06-01T10:00:00Z PT2M 1 so far");

    send(simulation, 0, "10:01:10");

    assertThat(simulation.values(ROWS, "k").subList(2, 5))
        .containsExactlyInAnyOrder(
            "2024-06-01T09:59:00Z PT2M 1",
            "2024-06-01T10:00:00Z PT2M 2 so far",
            "2024-06-01T10:01:00Z PT2M 1 so far");
  }

  @SimulatedTest
  void aWindowThatFailsIsNamedWithItsKey(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(TIMES, TIME)
        .window("count", MINUTES, Aggregate.count())
        .map(window -> "" + 6 / (window.value() - 2))
        .write(ROWS);
    send(
        simulation.partitions(1).start(pipeline),
        0,
        "10:00:10",
        "10:01:10",
        "10:01:20",
        "10:05:00");

    assertThatThrownBy(() -> simulation.records(ROWS))
        .isInstanceOfSatisfying(
            BadRecordException.class, failure -> assertThat(failure.origin()).isNull())
        .hasMessageContainingAll(
            "The window of the key 'k', due at 2024-06-01T10:01:59.999Z", "by zero");
  }

  @SimulatedTest
  void closedWindowsLeaveTheChangelog(Simulation simulation) {
    simulation
        .partitions(1)
        .start(counting(TIME, Windows.hopping(Duration.ofMinutes(3), Duration.ofMinutes(1))));
    for (int hour = 10; hour < 20; hour++) {
      for (int minute = 10; minute < 60; minute++) {
        send(simulation, 0, hour + ":" + minute + ":00");
      }
      simulation.records(ROWS);

      var kafka = simulation.simulator().kafka();
      kafka.compact(List.of());
      var log = Simulator.committed(kafka.logs("job--by-key-changelog").get(0));
      // Three frames, the agenda's counter, page and watermark, and two cells about the senders.
      assertThat(IntStream.range(0, log.size()).filter(i -> log.value(i) != null)).hasSize(8);
    }
  }

  @Test
  void aPipelineThatCannotWorkIsRefusedAsItIsBuilt() {
    var plain = Pipeline.named("a").read(TIMES);
    var timed = Pipeline.named("b").read(TIMES, TIME);
    Aggregate<Instant, Long> unmergeable =
        Aggregate.of(Serdes.Long(), 0L, (count, time) -> count + 1);

    assertThatThrownBy(() -> plain.window("w", MINUTES, Aggregate.count()))
        .hasMessageContainingAll("EventTimeTest.java", "needs event time");
    assertThatThrownBy(() -> timed.keyBy(Instant::toString).window("w", MINUTES, Aggregate.count()))
        .hasMessageContaining("Add a shuffle");
    assertThatThrownBy(
            () -> timed.window("w", Windows.sessions(Duration.ofMinutes(1)), unmergeable))
        .hasMessageContaining("has to merge");
    assertThatThrownBy(() -> timed.map(Instant::toString).sortByTime("s"))
        .hasMessageContaining("withSerde");
    assertThatThrownBy(
            () ->
                timed
                    .mapBatch(batch -> batch)
                    .processWithTimers("t", (message, context) -> {}, (timer, context) -> {}))
        .hasMessageContaining("Put sortByTime between");
    assertThatThrownBy(() -> Windows.hopping(Duration.ofSeconds(10), Duration.ofSeconds(3)))
        .hasMessageContaining("whole steps");
    assertThatThrownBy(() -> TIME.disorder(Duration.ofSeconds(-1)))
        .hasMessageContaining("not negative");
  }
}
