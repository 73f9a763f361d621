package dev.semel.testing;

import static java.lang.Long.MAX_VALUE;
import static java.lang.Long.MIN_VALUE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.BadRecordException;
import dev.semel.Flow;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** The built-in aggregates at the edges of their numbers. */
class AggregateTest {
  private static final Topic<String, Long> NUMBERS = Topic.json("numbers", Long.class);
  private static final Topic<String, String> ROWS = Topic.json("rows", String.class);
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Aggregate<Long, Long> SUM = Aggregate.sum(n -> n);

  private static Pipeline pipeline(Function<Flow<String, Long>, Flow<String, ?>> steps) {
    Pipeline pipeline = Pipeline.named("job");
    steps.apply(pipeline.read(NUMBERS, EventTime.ofTimestamps())).map(String::valueOf).write(ROWS);
    return pipeline;
  }

  private static Pipeline running(Aggregate<Long, ?> aggregate) {
    return pipeline(numbers -> numbers.aggregate("all", aggregate));
  }

  /** The shuffle folds records before it sends them. */
  private static Pipeline inWindows(Windows windows, Aggregate<Long, ?> aggregate) {
    return pipeline(
        numbers ->
            numbers
                .shuffle(Topic.json("by-key", Long.class))
                .window("all", windows, aggregate)
                .map(window -> window.value() + (window.isFinal() ? "" : " so far")));
  }

  private static Simulation send(Simulation simulation, long... numbers) {
    for (long number : numbers) {
      simulation.send(NUMBERS, "k", number);
    }
    return simulation;
  }

  private static Simulation commit(Simulation simulation, long... numbers) {
    send(simulation, numbers).records(ROWS);
    return simulation;
  }

  private static List<String> results(Aggregate<Long, ?> aggregate, long... numbers) {
    return send(Simulation.withoutFaults().start(running(aggregate)), numbers).values(ROWS, "k");
  }

  @Test
  void aWindowsSumMayLeaveTheRangeOnItsWay() {
    for (Windows windows :
        List.of(
            Windows.tumbling(MINUTE),
            Windows.hopping(MINUTE.multipliedBy(2), MINUTE),
            Windows.sessions(MINUTE))) {
      var simulation = Simulation.withFaults(1).start(inWindows(windows, SUM));
      commit(simulation, MAX_VALUE, MAX_VALUE, MAX_VALUE);
      commit(simulation, MIN_VALUE, MIN_VALUE, MIN_VALUE, MIN_VALUE, MIN_VALUE);
      commit(simulation, MAX_VALUE, MAX_VALUE, 12);

      assertThat(simulation.endInput().values(ROWS, "k")).containsOnly("7");
    }
  }

  @SimulatedTest(faultSchedules = 5)
  void aRunningSumThatDoesNotFitFailsItsRecord(Simulation simulation) {
    simulation.start(
        running(SUM).onFailure(OnFailure.deadLetter().when(ArithmeticException.class)));

    assertThat(send(simulation, MAX_VALUE, 1, -7).values(ROWS, "k"))
        .containsExactly("" + MAX_VALUE, "" + (MAX_VALUE - 7));
    assertThat(simulation.deadLetters())
        .singleElement()
        .returns("1", l -> new String(l.value(), UTF_8));
  }

  @SimulatedTest(faultSchedules = 5)
  void aWindowsSumThatDoesNotFitFailsItsFiring(Simulation simulation) {
    simulation.start(inWindows(Windows.tumbling(MINUTE), SUM).onFailure(OnFailure.deadLetter()));
    commit(commit(simulation, MAX_VALUE), 1).send(NUMBERS, "other", 5L);
    assertThat(simulation.deadLetters()).isEmpty();

    assertThat(simulation.endInput().values(ROWS, "k")).isEmpty();
    assertThat(simulation.values(ROWS, "other")).containsExactly("5");
    assertThat(simulation.deadLetters())
        .singleElement()
        .returns("k", l -> new String(l.key(), UTF_8));
  }

  @Test
  void anEarlyUpdateThatDoesNotFitIsLeftOut() {
    for (Windows windows : List.of(Windows.tumbling(MINUTE), Windows.sessions(MINUTE))) {
      var simulation = Simulation.withoutFaults().start(inWindows(windows.withEarlyUpdates(), SUM));
      commit(commit(commit(simulation, MAX_VALUE), 8), -MAX_VALUE);

      assertThat(simulation.endInput().values(ROWS, "k"))
          .containsExactly(MAX_VALUE + " so far", "8 so far", "8");
    }
  }

  @Test
  void withNoPolicyTheSumIsNamedAndNotItsValue() {
    var simulation = Simulation.withoutFaults().start(inWindows(Windows.tumbling(MINUTE), SUM));

    assertThatThrownBy(() -> send(simulation, MIN_VALUE, -1).endInput().records(ROWS))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("The window of the key 'k'", "overflows a long")
        .hasMessageNotContaining("922337");
  }

  @Test
  void aBigSumTakesOverTheStateOfASumThatHasStopped() {
    Function<Aggregate<Long, ?>, Pipeline> folded =
        sum ->
            pipeline(
                numbers ->
                    numbers
                        .shuffle(Topic.json("by-key", Long.class))
                        .aggregate("all", sum)
                        .latestPerKey());
    var simulation = commit(Simulation.withoutFaults().start(folded.apply(SUM)), MAX_VALUE);
    assertThatThrownBy(() -> commit(simulation, MAX_VALUE, MAX_VALUE))
        .hasMessageContaining("bigSum");

    assertThat(simulation.deploy(folded.apply(Aggregate.bigSum(n -> n))).values(ROWS, "k"))
        .endsWith("27670116110564327421");
  }

  @Test
  void sumsAndExtremesAreStoredAsPlainLongsWhileTheyFit() {
    var plain = running(Aggregate.<Long, Long>of(Serdes.Long(), 0L, Long::sum));
    var simulation = send(Simulation.withoutFaults().start(plain), -5);

    send(simulation.deploy(running(SUM)), -7);
    send(simulation.deploy(running(Aggregate.<Long>min(n -> n).filter(n -> n < 0))), -20);
    send(simulation.deploy(plain), 1);

    assertThat(simulation.values(ROWS, "k")).containsExactly("-5", "-12", "-20", "-19");
  }

  @Test
  void anAverageNeedsNoSumThatFits() {
    assertThat(results(Aggregate.average(n -> n), MAX_VALUE, MAX_VALUE, MAX_VALUE))
        .containsOnly("" + (double) MAX_VALUE);
  }

  @Test
  void anAverageIsRoundedOnce() {
    long exact = (1L << 53) + 1; // Halfway between two doubles, where it rounds to the lower.

    assertThat(results(Aggregate.average(n -> n), exact, exact, exact))
        .containsOnly("" + (double) exact);
  }

  @Test
  void noValuesHaveNoMinimumMaximumOrAverage() {
    Aggregate<Long, String> ofPositives =
        Aggregate.<Long>min(n -> n)
            .and(Aggregate.max(n -> n), (min, max) -> min + " " + max)
            .and(Aggregate.average(n -> n), (range, average) -> range + " " + average)
            .and(SUM, (three, sum) -> three + " " + sum)
            .filter(n -> n > 0);

    assertThat(results(ofPositives, -1, 2, 5))
        .containsExactly("null null null 0", "2 2 2.0 2", "2 5 3.5 7");
  }

  @SimulatedTest(faultSchedules = 5)
  void theGreatestLongIsAMinimumLikeAnyOther(Simulation simulation) {
    Aggregate<Long, String> extremes =
        Aggregate.<Long>min(n -> n)
            .filter(n -> n > 0)
            .and(Aggregate.<Long>max(n -> n).filter(n -> n < 0), (min, max) -> min + " " + max);
    simulation.start(inWindows(Windows.hopping(MINUTE.multipliedBy(2), MINUTE), extremes));
    commit(commit(commit(simulation, 0), MAX_VALUE, MIN_VALUE), 0).send(NUMBERS, "none", 0L);

    assertThat(simulation.endInput().values(ROWS, "k")).containsOnly(MAX_VALUE + " " + MIN_VALUE);
    assertThat(simulation.values(ROWS, "none")).containsOnly("null null");
    assertThat(results(Aggregate.min(n -> n), MAX_VALUE)).containsExactly("" + MAX_VALUE);
  }

  @Test
  void aPrimitiveThatCannotTakeTheResultOfNoValuesIsNamed() {
    record Least(long count, long least) {}
    var aggregate =
        Aggregate.<Long>count().and(Aggregate.<Long>min(n -> n).filter(n -> n > 0), Least::new);

    assertThatThrownBy(() -> results(aggregate, -1))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("of no values is null");
  }

  @Test
  void idsThatUtf8CannotTellApartAreCountedApartAndOnce() {
    var simulation =
        Simulation.withoutFaults()
            .start(running(Aggregate.distinctCount(n -> "é" + (char) n.intValue())));
    commit(simulation, 0xD800, 0xD801, '?');

    assertThat(send(simulation, 0xD801, '?').values(ROWS, "k"))
        .containsExactly("1", "2", "3", "3", "3");
  }
}
