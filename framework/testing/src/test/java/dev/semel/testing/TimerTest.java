package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import dev.semel.window.EventTime;
import java.time.Duration;
import java.util.stream.LongStream;

class TimerTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("out", Long.class);

  private final Pipeline pipeline = Pipeline.named("job");

  @SimulatedTest(faultSchedules = 10)
  void aClockTimerFiresOnceAtItsTimeUnlessItIsCancelled(Simulation simulation) {
    pipeline
        .read(IN)
        .<Long>processWithTimers(
            "reminders",
            (message, context) -> {
              long at = message.timestampMillis() + 1_000 * Math.abs(message.value());
              if (message.value() < 0) {
                context.cancelClockTimer(at);
              } else {
                context.setClockTimer(at);
              }
            },
            (timer, context) -> context.emit(timer.millis() % 60_000 / 1_000))
        .write(OUT);
    simulation.start(pipeline);
    LongStream.of(30, 10, 10, 20, -20).forEach(seconds -> simulation.send(IN, "k", seconds));

    assertThat(simulation.advance(Duration.ofMillis(9_999)).values(OUT, "k")).isEmpty();
    assertThat(simulation.advance(Duration.ofMillis(1)).values(OUT, "k")).containsExactly(10L);
    assertThat(simulation.advance(Duration.ofDays(1)).values(OUT, "k")).containsExactly(10L, 30L);
  }

  @SimulatedTest(faultSchedules = 10)
  void aTimerThatSetsTheNextFiresBetweenRecordsAndEndsWithTheInput(Simulation simulation) {
    pipeline
        .read(IN, EventTime.<Long>of(time -> time))
        .<Long>processWithTimers(
            "ticks",
            (message, context) -> {
              context.emit(message.value());
              if (message.value() == 0) {
                context.setEventTimer(10);
              }
            },
            (timer, context) -> {
              context.emit(-timer.millis());
              context.setEventTimer(timer.millis() + 10);
            })
        .write(OUT);
    simulation.start(pipeline);
    LongStream.of(0, 10, 25, 26).forEach(time -> simulation.send(IN, "k", time));

    assertThat(simulation.endInput().values(OUT, "k"))
        .containsExactly(0L, 10L, 25L, -10L, -20L, 26L, -30L);
  }

  @SimulatedTest
  void clockTimersThatAreAlwaysOverdueLeaveInputItsTurn(Simulation simulation) {
    var stopped = State.json("stopped", Boolean.class, false);
    pipeline
        .read(IN)
        .<Long>processWithTimers(
            "spin",
            (message, context) -> {
              context.state(stopped).set(message.value() == 0);
              context.setClockTimer(context.nowMillis());
            },
            (timer, context) -> {
              if (context.state(stopped).get()) {
                context.emit(0L);
              } else {
                context.setClockTimer(context.nowMillis());
              }
            },
            stopped)
        .write(OUT);
    simulation.set("state.memory.bytes", 8 << 20).set("max.poll.records", 1).start(pipeline);

    assertThat(simulation.send(IN, "k", 1L).send(IN, "k", 0L).values(OUT, "k")).containsExactly(0L);
  }

  @SimulatedTest(faultSchedules = 5)
  void withoutEventTimeIdsAndStateExpireByTheClock(Simulation simulation) {
    var sum = State.json("sum", Long.class, 0L).expiringAfter(Duration.ofHours(2));
    pipeline
        .read(IN)
        .deduplicate("seen", String::valueOf, Duration.ofHours(1))
        .mapWithState(
            sum,
            (n, state) -> {
              state.set(state.get() + n);
              return state.get();
            })
        .write(OUT);

    simulation.start(pipeline).send(IN, "k", 1L).advance(Duration.ofMinutes(59)).send(IN, "k", 1L);
    simulation.advance(Duration.ofMinutes(1)).send(IN, "k", 1L).advance(Duration.ofMinutes(119));
    assertThat(simulation.values(OUT, "k")).containsExactly(1L, 2L);
    assertThat(simulation.<String, ValueState<Long>, Long>state(sum, IN, "k", ValueState::get))
        .isEqualTo(2);

    simulation.advance(Duration.ofMinutes(1));
    assertThat(simulation.<String, ValueState<Long>, Boolean>state(sum, IN, "k", ValueState::isSet))
        .isFalse();
  }

  @SimulatedTest(faultSchedules = 10)
  void aCombinedRunningAggregateEndsExact(Simulation simulation) {
    pipeline
        .read(IN)
        .keyBy(n -> "all")
        .shuffle(Topic.json("together", Long.class))
        .aggregate("sum", Aggregate.sum(n -> n))
        .latestPerKey()
        .write(OUT);
    simulation.start(pipeline);
    LongStream.rangeClosed(1, 200).forEach(n -> simulation.send(IN, "k" + n, n));

    assertThat(simulation.values(OUT, "all")).isSorted().endsWith(20_100L);
  }
}
