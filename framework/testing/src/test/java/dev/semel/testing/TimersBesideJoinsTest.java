package dev.semel.testing;

import static dev.semel.testing.Timed.EVENTS;
import static dev.semel.testing.Timed.LATE;
import static dev.semel.testing.Timed.OTHERS;
import static dev.semel.testing.Timed.ROWS;
import static dev.semel.testing.Timed.TIME;
import static dev.semel.testing.Timed.event;
import static dev.semel.testing.Timed.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Async;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.testing.Timed.Event;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Timers, joins and retries in one task, in ways that random pipelines have shown to be hard. */
class TimersBesideJoinsTest {
  private static final Topic<String, String> JOINED = Topic.json("joined", String.class);

  private final Pipeline pipeline =
      Pipeline.named("job")
          .onFailure(
              OnFailure.stop().afterRetries(9, Duration.ofSeconds(1), Duration.ofSeconds(1)));
  private final Flow<String, Event> events = pipeline.read(EVENTS, TIME);

  /** The record of that time fails for a few seconds. */
  private static Flow<String, Event> flaky(Flow<String, Event> flow, String time) {
    AtomicInteger failures = new AtomicInteger();
    return flow.filter(
        event -> {
          if (event.text().equals(time) && failures.incrementAndGet() <= 5) {
            throw new IllegalStateException("Not yet");
          }
          return true;
        });
  }

  /** Reports a key's last record once ten seconds have passed without another. */
  private static Flow<String, String> silences(Flow<String, Event> flow) {
    var last = State.json("last", Event.class, event("00:00:00"));
    return flow.processWithTimers(
        "silences",
        (message, context) -> {
          context.cancelEventTimer(context.state(last).get().millis() + 10_000);
          context.state(last).set(message.value());
          context.setEventTimer(message.eventTimeMillis() + 10_000);
        },
        (timer, context) -> context.emit("after " + context.state(last).get().text()),
        last);
  }

  private static void sendASilenceOfAda(Simulation simulation) {
    simulation
        .send(EVENTS, "ada", event("10:00:00"))
        .send(EVENTS, "bob", event("10:01:00"))
        .send(EVENTS, "ada", event("10:01:05"));
  }

  @Test
  void aRetryKeepsTheTimersOfAFlowThatIsAlsoATable() {
    silences(flaky(events, "10:00:00")).write(ROWS);
    events.join(events, Join.asOf("rows"), (event, row) -> row.text()).write(JOINED);
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(pipeline);

    sendASilenceOfAda(simulation);

    assertThat(simulation.endInput().values(ROWS, "ada"))
        .containsExactly("after 10:00:00", "after 10:01:05");
  }

  @SimulatedTest(faultSchedules = 10)
  void aWaitingRecordOfAnotherTopicTakesNoRecordOfItsKeyPastATimer(Simulation simulation) {
    silences(flaky(events, "10:00:00")).write(ROWS);
    events
        .join(pipeline.read(OTHERS, TIME), Join.ever("pairs"), (event, other) -> other.text())
        .write(JOINED);
    simulation.partitions(1).start(pipeline);

    sendASilenceOfAda(simulation);
    simulation.send(OTHERS, "ada", event("09:00:00"));

    assertThat(simulation.endInput().values(ROWS, "ada"))
        .containsExactly("after 10:00:00", "after 10:01:05");
  }

  @Test
  void aRecordThatConfirmsAJumpComesOutOfItsCallAfterTheTimersOfThatJump() {
    silences(events.mapBlocking(Async.named("check"), call -> call.value())).write(ROWS);
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(pipeline);

    simulation
        .send(EVENTS, "ada", event("10:00:00"))
        .send(EVENTS, "bob", event("11:00:00"))
        .send(EVENTS, "ada", event("11:00:05"));

    assertThat(simulation.endInput().values(ROWS, "ada"))
        .containsExactly("after 10:00:00", "after 11:00:05");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ada", "bob", "cy", "dee"})
  void aTimersRowReplacesARecordsRowOfTheSameTimeInEveryPartition(String key) {
    var table =
        events
            .<String>processWithTimers(
                "rows",
                (message, context) -> {
                  context.emit("of the record");
                  context.setEventTimer(message.eventTimeMillis());
                },
                (timer, context) -> context.emit("of the timer"))
            .withSerde(Json.serde(String.class));
    events.join(table, Join.asOf("table"), (event, row) -> row).write(ROWS);
    Simulation simulation = Simulation.withoutFaults().start(pipeline);

    simulation.send(EVENTS, key, event("10:00:00"));

    assertThat(rows(simulation.endInput())).containsExactly("of the timer");
  }

  @SimulatedTest(faultSchedules = 5)
  void aRowThatIsBehindAndWaitsIsStillMet(Simulation simulation) {
    var table = flaky(pipeline.read(OTHERS, TIME), "09:00:00");
    events.join(table, Join.asOf("table"), (event, row) -> row.text()).write(ROWS);
    simulation.partitions(1).start(pipeline);

    simulation.send(OTHERS, "bob", event("11:00:00")).send(OTHERS, "bob", event("11:00:01"));
    simulation.send(OTHERS, "ada", event("09:00:00"));
    simulation.send(EVENTS, "ada", event("10:00:00")).send(EVENTS, "ada", event("10:00:01"));

    assertThat(rows(simulation.endInput())).containsExactly("09:00:00", "09:00:00");
  }

  @SimulatedTest(faultSchedules = 30)
  void callsThatWaitAfterAJoinKeepTheirPlaceAmongTimersThroughACrash(Simulation simulation) {
    expectASilenceAfterEachCall(joinedToThemselves(), simulation);
  }

  @SimulatedTest(faultSchedules = 30)
  void soDoCallsAfterAJoinThatIsMergedAndSorted(Simulation simulation) {
    var merged = joinedToThemselves().merge(events.filter(event -> false));
    expectASilenceAfterEachCall(
        merged.withSerde(Json.serde(Event.class)).sortByTime("in-order"), simulation);
  }

  private Flow<String, Event> joinedToThemselves() {
    return events
        .join(events, Join.asOf("rows"), (event, row) -> event)
        .withSerde(Json.serde(Event.class));
  }

  private void expectASilenceAfterEachCall(Flow<String, Event> flow, Simulation simulation) {
    silences(flow.mapBlocking(Async.named("check"), call -> call.value())).write(ROWS);
    simulation.partitions(1).start(pipeline);
    List<String> times =
        IntStream.range(10, 40).mapToObj(minute -> "10:" + minute + ":00").toList();

    times.forEach(time -> simulation.send(EVENTS, "ada", event(time)));

    assertThat(rows(simulation.endInput()))
        .isEqualTo(times.stream().map("after "::concat).toList());
  }

  @Test
  void aRecordWhoseTimeIsFoundInARetryStillConfirmsTheOneBeforeIt() {
    AtomicInteger failures = new AtomicInteger();
    EventTime<Event> time =
        EventTime.of(
            event -> {
              if (event.text().equals("09:59:00") && failures.incrementAndGet() <= 5) {
                throw new IllegalStateException("Not yet");
              }
              return event.millis();
            });
    pipeline.read(OTHERS, time).sortByTime("in-order").map(Event::text).write(ROWS);
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(pipeline);

    simulation.send(OTHERS, "ada", event("10:00:00")).send(OTHERS, "ada", event("09:59:00"));

    assertThat(rows(simulation.endInput())).containsExactly("10:00:00");
    assertThat(simulation.values(LATE, "ada")).containsExactly(event("09:59:00"));
  }

  @Test
  void aRowReplacesAnEarlierTombstoneOfItsTimeThoughAnotherRowCameBetween() {
    var table = pipeline.read(OTHERS, TIME.disorder(Duration.ofMinutes(1)));
    events.join(table, Join.asOf("table"), (event, row) -> row.text()).write(ROWS);
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(pipeline);

    simulation.send(
        OTHERS, new ProducerRecord<String, Event>("others", 0, Timed.at("10:00:00"), "ada", null));
    simulation.send(OTHERS, "ada", event("10:00:30")).send(OTHERS, "ada", event("10:00:00"));
    simulation.send(EVENTS, "ada", event("10:00:10"));

    assertThat(rows(simulation.endInput())).containsExactly("10:00:00");
  }

  @Test
  void aTimerFindsStateInTheLastMillisecondBeforeItExpires() {
    var seen = State.json("seen", String.class, "expired").expiringAfter(Duration.ofSeconds(10));
    events
        .<String>processWithTimers(
            "reports",
            (message, context) -> {
              context.state(seen).set("kept");
              context.setEventTimer(message.eventTimeMillis() + 9_999);
            },
            (timer, context) -> context.emit(context.state(seen).get()),
            seen)
        .write(ROWS);
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(pipeline);

    simulation.send(EVENTS, "ada", event("10:00:00")).send(EVENTS, "bob", event("10:01:00"));

    assertThat(simulation.values(ROWS, "ada")).containsExactly("kept");
  }
}
