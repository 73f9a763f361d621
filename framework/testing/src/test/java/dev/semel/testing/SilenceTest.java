package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.MINUTES;
import static dev.semel.testing.Timed.NOW;
import static dev.semel.testing.Timed.OTHERS;
import static dev.semel.testing.Timed.ROWS;
import static dev.semel.testing.Timed.TIME;
import static dev.semel.testing.Timed.counting;
import static dev.semel.testing.Timed.event;
import static dev.semel.testing.Timed.rows;
import static dev.semel.testing.Timed.send;
import static dev.semel.testing.Timed.total;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.testing.Timed.Event;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.time.Duration;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A producer that is down or slow costs no record, and an unused partition stalls nothing. */
class SilenceTest {
  private static final EventTime<Event> FIVE_SECONDS = TIME.disorder(Duration.ofSeconds(5));

  @SimulatedTest(faultSchedules = 3)
  void aProducerThatIsDownForTenMinutesLosesNothing(Simulation simulation) {
    simulation.partitions(2).start(counting(FIVE_SECONDS));
    send(simulation, 0, NOW);
    for (int minute = 0; minute < 10; minute++) {
      simulation.advance(Duration.ofMinutes(1));
    }
    assertThat(rows(simulation)).isEmpty();
    LongStream.range(1, 60).forEach(n -> send(simulation, (int) n % 2, NOW + 10_000 * n));
    assertThat(total(simulation)).isEqualTo(60);
  }

  @SimulatedTest(faultSchedules = 3)
  void ordersWaitForPaymentsWhoseProducerIsDown(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, TIME)
        .leftJoin(
            pipeline.read(OTHERS, TIME),
            Join.within("paid", Duration.ZERO, Duration.ofSeconds(30)),
            (order, payment) -> payment == null ? "unpaid" : "paid")
        .write(ROWS);
    simulation.partitions(1).start(pipeline);
    for (int n = 0; n < 30; n++) {
      simulation
          .send(EVENTS, "order" + n, new Event(NOW + 10_000L * n, ""))
          .advance(Duration.ofSeconds(10));
    }
    simulation.advance(Duration.ofMinutes(10));
    for (int n = 0; n < 30; n++) {
      simulation.send(OTHERS, "order" + n, new Event(NOW + 10_000L * n + 1_000, ""));
    }
    assertThat(rows(simulation.endInput())).hasSize(30).containsOnly("paid");
  }

  @SimulatedTest
  void aProducerThatStallsWhileAnotherGoesOnLosesNothing(Simulation simulation) {
    simulation.partitions(2).start(counting(FIVE_SECONDS));
    send(simulation, 1, NOW);
    for (int second = 0; second < 73; second++) {
      send(simulation, 0, NOW + 1_000L * second);
      simulation.advance(Duration.ofSeconds(1));
    }
    LongStream.range(0, 731).forEach(n -> send(simulation, 1, NOW + 100 * n));
    assertThat(total(simulation)).isEqualTo(1 + 73 + 731);
  }

  @SimulatedTest
  void anUnusedPartitionFollowsTheOthersAfterFiveMinutesAndNoFurther(Simulation simulation) {
    simulation.partitions(3).start(counting(TIME));
    for (int minute = 0; minute < 5; minute++) {
      send(simulation, 0, NOW + 60_000L * minute);
      assertThat(rows(simulation)).isEmpty();
      simulation.advance(Duration.ofMinutes(1));
    }
    assertThat(rows(simulation)).containsExactly("00:00 1", "00:01 1", "00:02 1", "00:03 1");
    send(simulation, 0, NOW + 300_000);
    assertThat(rows(simulation)).hasSize(5);
    assertThat(rows(simulation.advance(Duration.ofDays(1)))).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void partitionsWhoseRecordsMoveNoTimeFollowToo(boolean tombstones) {
    var simulation =
        Simulation.withoutFaults().partitions(3).start(counting(TIME.setAsideTo("aside")));
    for (int minute = 0; minute < 8; minute++) {
      send(simulation, 0, NOW + 60_000L * minute);
      for (int partition = 1; partition < 3; partition++) {
        simulation.send(
            EVENTS,
            new ProducerRecord<>(
                "events", partition, "other", tombstones ? null : new Event(2 * NOW, "")));
      }
      simulation.advance(Duration.ofMinutes(1));
    }
    assertThat(simulation.values(ROWS, "k")).hasSize(7);
  }

  @SimulatedTest
  void theFiveMinutesBeginAnewWhenTheWholeTopicWakes(Simulation simulation) {
    simulation.partitions(2).start(counting(TIME));
    send(simulation, 0, NOW);
    send(simulation, 1, NOW);
    simulation.advance(Duration.ofHours(1));
    LongStream.range(1, 60).forEach(minute -> send(simulation, 0, NOW + 60_000 * minute));
    simulation.advance(Duration.ofMinutes(4));
    LongStream.range(1, 60).forEach(minute -> send(simulation, 1, NOW + 60_000 * minute));
    assertThat(total(simulation)).isEqualTo(120);
  }

  @SimulatedTest
  void aTopicThatComesInBurstsDoesNotWaitForAnUnusedPartitionForEver(Simulation simulation) {
    simulation.partitions(2).start(counting(TIME));
    for (int hour = 0; hour < 3; hour++) {
      send(simulation, 0, NOW + 3_600_000L * hour);
      simulation.advance(Duration.ofHours(1));
    }
    assertThat(rows(simulation)).containsExactly("00:00 1", "01:00 1");
  }

  @SimulatedTest(faultSchedules = 2)
  void restartsDoNotKeepAnUnusedPartitionWaiting(Simulation simulation) {
    simulation.partitions(3).start(counting(TIME));
    for (int minute = 0; minute < 30; minute++) {
      send(simulation, 0, NOW + 60_000L * minute);
      simulation.advance(Duration.ofMinutes(1)).advance(Duration.ZERO);
      if (minute < 4) {
        assertThat(rows(simulation)).isEmpty();
      }
      if (minute % 2 == 1) {
        simulation.restart();
      }
    }
    assertThat(rows(simulation)).startsWith("00:00 1", "00:01 1", "00:02 1", "00:03 1");
  }

  @SimulatedTest
  void norDoTheyMoveTheTimeOfASilentTopic(Simulation simulation) {
    simulation.partitions(2).start(counting(TIME));
    send(simulation, 1, NOW - 600_000);
    send(simulation, 0, NOW);
    for (int restart = 0; restart < 10; restart++) {
      simulation.advance(Duration.ofMinutes(3)).restart();
    }
    send(simulation, 0, NOW + 1_000);
    simulation.advance(Duration.ofMinutes(4));
    send(simulation, 1, NOW - 300_000);
    assertThat(total(simulation)).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 11})
  void norCostAProducerItsFiveMinutesAfterTheTopicWakes(int stalledTens) {
    var simulation = Simulation.withoutFaults().partitions(2).start(counting(TIME));
    send(simulation, 1, NOW - 120_000);
    for (int tens = 0; tens < stalledTens; tens++) {
      send(simulation, 0, NOW + 10_000L * tens);
      simulation.advance(Duration.ofSeconds(10));
    }
    simulation.advance(Duration.ofMinutes(3)).restart();
    for (int tens = 0; tens < 27; tens++) {
      send(simulation, 0, NOW + 10_000L * (stalledTens + tens));
      simulation.advance(Duration.ofSeconds(10));
    }
    send(simulation, 1, NOW - 110_000);
    assertThat(total(simulation)).isEqualTo(stalledTens + 29);
  }

  @Test
  void norStallATopicThatComesInBursts() {
    var simulation = Simulation.withoutFaults().partitions(2).start(counting(TIME));
    for (int minute = 0; minute < 120; minute += 3) {
      if (minute % 30 == 0) {
        send(simulation, 0, NOW + 60_000L * minute);
      }
      simulation.advance(Duration.ofMinutes(1)).advance(Duration.ofMinutes(2)).restart();
    }
    assertThat(rows(simulation)).startsWith("00:00 1");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5})
  void restartsDoNotSlowTheClocksPace(int everyMinutes) {
    var time = TIME.disorder(Duration.ofMinutes(29)).idleAfter(Duration.ofMinutes(10));
    var simulation = Simulation.withoutFaults().partitions(1).start(counting(time));
    send(simulation, 0, NOW);
    for (int minute = 0; minute < 50; minute += everyMinutes) {
      if (minute < 40) {
        assertThat(rows(simulation)).isEmpty();
      }
      simulation.advance(Duration.ofMinutes(everyMinutes)).restart();
    }
    assertThat(rows(simulation)).containsExactly("00:00 1");
  }

  @SimulatedTest(faultSchedules = 2)
  void restartsDoNotKeepTheClockFromMovingTime(Simulation simulation) {
    simulation.partitions(2).start(counting(TIME.idleAfter(Duration.ofMinutes(10))));
    send(simulation, 0, NOW);
    for (int minute = 0; minute < 15; minute += 3) {
      assertThat(rows(simulation)).hasSize(minute < 12 ? 0 : 1);
      simulation.advance(Duration.ofMinutes(3)).advance(Duration.ZERO).restart();
    }
  }

  @SimulatedTest(faultSchedules = 2)
  void restartsDoNotKeepAJoinWaitingForAnEmptyTable(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, TIME)
        .leftJoin(pipeline.read(OTHERS, TIME), Join.asOf("tier"), (order, row) -> "none")
        .write(ROWS);
    simulation.partitions(1).start(pipeline);
    send(simulation, 0, NOW - 1_000);
    send(simulation, 0, NOW);
    for (int minute = 0; minute < 6; minute += 2) {
      assertThat(rows(simulation)).isEmpty();
      simulation.advance(Duration.ofMinutes(2)).restart();
    }
    assertThat(rows(simulation)).containsExactly("none");
  }

  @Test
  void aPartitionWithNoLeaderIsNotIdleAndItsSilenceBeginsWhenItHasOne() {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, TIME.idleAfter(Duration.ofSeconds(30)))
        .window("count", MINUTES, Aggregate.count())
        .map(window -> window.key() + " " + window.value())
        .write(ROWS);
    var simulation = Simulation.withoutFaults().partitions(2).start(pipeline);
    simulation.send(EVENTS, new ProducerRecord<>("events", 0, "led", new Event(NOW, "")));
    simulation.send(EVENTS, new ProducerRecord<>("events", 1, "unled", new Event(NOW, "")));
    assertThat(rows(simulation)).isEmpty();
    var unled = new TopicPartition("events", 1);

    simulation.simulator().kafka().setLeaderless(unled, true);
    simulation.advance(Duration.ofMinutes(5)).advance(Duration.ofMinutes(5));
    simulation.simulator().kafka().setLeaderless(unled, false);
    simulation.advance(Duration.ofSeconds(20));
    simulation.send(EVENTS, new ProducerRecord<>("events", 1, "unled", new Event(NOW + 1, "")));

    assertThat(rows(simulation.advance(Duration.ofMinutes(5))))
        .containsExactlyInAnyOrder("led 1", "unled 2");
  }

  @Test
  void anEmptyTableIsStillAwaitedWhileOneOfItsPartitionsHasNoLeader() {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, TIME)
        .leftJoin(
            pipeline.read(OTHERS, TIME),
            Join.asOf("tier"),
            (order, row) -> row == null ? "none" : row.text())
        .write(ROWS);
    var simulation = Simulation.withoutFaults().partitions(2).start(pipeline);
    simulation.send(EVENTS, "k", new Event(NOW - 1_000, "")).send(EVENTS, "k", new Event(NOW, ""));
    assertThat(rows(simulation)).isEmpty();
    var kafka = simulation.simulator().kafka();
    int own = kafka.logFor("others", "k".getBytes(UTF_8)).partition().partition();
    var unled = new TopicPartition("others", 1 - own);

    kafka.setLeaderless(unled, true);
    simulation.advance(Duration.ofSeconds(5));
    kafka.setLeaderless(unled, false);
    simulation.send(OTHERS, "k", new Event(NOW - 5_000, "gold"));

    assertThat(rows(simulation)).containsExactly("gold");
  }

  @SimulatedTest(faultSchedules = 3)
  void aSilentTopicHoldsOnlyTheStepsThatItFeeds(Simulation simulation) {
    Pipeline pipeline = Pipeline.named("job");
    var events = pipeline.read(EVENTS, TIME);
    events
        .merge(pipeline.read(OTHERS, TIME))
        .window("both", MINUTES, Aggregate.count())
        .map(window -> "both")
        .write(ROWS);
    events.window("own", MINUTES, Aggregate.count()).map(Timed::row).write(ROWS);
    simulation
        .partitions(1)
        .start(pipeline)
        .send(EVENTS, "k", event("10:00:00"))
        .send(EVENTS, "k", event("10:01:00"));
    assertThat(rows(simulation)).containsExactly("10:00 1");
  }
}
