package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** No step can change what another has stored, whatever it does to the objects that it gets. */
class MutableValuesTest {
  public static class Bag {
    public List<String> items = new ArrayList<>();

    Bag with(String item) {
      items.add(item);
      return this;
    }

    Bag withAll(Bag other) {
      items.addAll(other.items);
      return this;
    }

    /** Shows the items, and leaves none. */
    String drain() {
      String all = String.join("", items);
      items.clear();
      return all;
    }
  }

  record Report(List<String> items) {}

  private static final Serde<Bag> BAG = Json.serde(Bag.class);
  private static final Topic<String, Bag> BAGS = Topic.json("bags", Bag.class);
  private static final Topic<String, Bag> OTHERS = Topic.json("others", Bag.class);
  private static final Topic<String, String> ROWS = Topic.json("rows", String.class);
  private static final State<ValueState<Bag>> KEPT = State.json("kept", Bag.class, new Bag());
  private static final Aggregate<Bag, Bag> ALL = Aggregate.of(BAG, new Bag(), Bag::withAll);
  private static final Aggregate<Bag, List<Bag>> TOP =
      Aggregate.top(2, Comparator.comparing((Bag bag) -> bag.items.toString()), BAG);
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final Pipeline pipeline = Pipeline.named("job");
  private final Flow<String, Bag> bags = pipeline.read(BAGS, EventTime.ofTimestamps());

  private static Simulation send(Simulation simulation, Topic<String, Bag> topic, String items) {
    for (int i = 0; i < items.length(); i++) {
      simulation.send(topic, "k", new Bag().with(items.substring(i, i + 1)));
    }
    return simulation;
  }

  private List<String> rowsOf(Flow<String, String> rows) {
    rows.write(ROWS);
    return send(Simulation.withoutFaults().start(pipeline), BAGS, "abc")
        .endInput()
        .values(ROWS, "k");
  }

  private static String drainAll(List<Bag> some) {
    return String.join("", some.stream().map(Bag::drain).toList());
  }

  @Test
  void aMapCannotChangeARunningAggregate() {
    assertThat(rowsOf(bags.aggregate("all", ALL).map(Bag::drain)))
        .containsExactly("a", "ab", "abc");
  }

  @Test
  void norCanTheFunctionsThatMakeItsResult() {
    var drained = ALL.map(Bag::drain).and(TOP, (all, top) -> all + " " + drainAll(top));

    assertThat(rowsOf(bags.aggregate("all", drained))).containsExactly("a a", "ab ba", "abc cb");
  }

  @Test
  void aBatchHasTheAggregateOfEachRecord() {
    var rows =
        bags.aggregate("all", ALL)
            .mapBatch(batch -> batch.stream().map(one -> one.value().items.toString()).toList());

    assertThat(rowsOf(rows)).containsExactly("[a]", "[a, b]", "[a, b, c]");
  }

  @Test
  void whatLatestPerKeyLetsGoIsNotTheStateEither() {
    bags.aggregate("all", ALL).latestPerKey().map(Bag::drain).write(ROWS);
    bags.mapWithState(KEPT, (bag, kept) -> kept.get().withAll(bag))
        .latestPerKey()
        .map(Bag::drain)
        .write(ROWS);
    var simulation = Simulation.withoutFaults().start(pipeline);
    send(simulation, BAGS, "ab").records(ROWS);

    assertThat(send(simulation, BAGS, "c").values(ROWS, "k")).endsWith("abc", "abc");
  }

  @Test
  void aPolicyMeetsEachResultThatFailsEvenIfItIsThinnedOut() {
    pipeline.onFailure(OnFailure.deadLetter());
    var checked =
        ALL.map(
            all ->
                all.items.get(all.items.size() - 1).equals("b")
                    ? 1 / all.items.indexOf("a")
                    : all.items.size());

    assertThat(rowsOf(bags.aggregate("all", checked).latestPerKey().map(String::valueOf)))
        .endsWith("2");
  }

  @Test
  void aMapCannotChangeAPartOfStateThatAResultHolds() {
    var rows =
        bags.mapWithState(KEPT, (bag, kept) -> new Report(kept.get().withAll(bag).items))
            .map(report -> report.items().remove(0) + report.items());

    assertThat(rowsOf(rows)).containsExactly("a[]", "a[b]", "a[b, c]");
  }

  @Test
  void aProcessorMayGoOnWithWhatItHasEmitted() {
    var rows =
        bags.<Bag>process(
                (message, context) -> {
                  Bag next = new Bag().withAll(context.state(KEPT).get()).withAll(message.value());
                  context.emit(next);
                  context.state(KEPT).set(next.with("-"));
                },
                KEPT)
            .mapBatch(batch -> batch.stream().map(one -> one.value().drain()).toList());

    assertThat(rowsOf(rows)).containsExactly("a", "a-b", "a-b-c");
  }

  @Test
  void aSiblingCannotChangeAValueThatStateHasKept() {
    var seen = State.list("seen", BAG);
    var listed =
        bags.mapWithState(
            seen,
            (bag, list) -> {
              list.add(bag);
              return "first " + list.get(0).items;
            });
    var latest = Aggregate.<Bag, Bag>of(BAG, new Bag(), (soFar, bag) -> bag, (one, other) -> other);
    var windows =
        bags.window(
                "w",
                Windows.tumbling(MINUTE),
                latest.and(TOP, (one, top) -> one.drain() + " " + drainAll(top)))
            .map(window -> window.value());
    bags.map(Bag::drain);

    assertThat(rowsOf(listed.merge(windows)))
        .containsExactly("first [a]", "first [a]", "first [a]", "c cb");
  }

  @Test
  void aBranchDoesNotSeeWhatAnEarlierOneHasDone() {
    bags.map(Bag::drain);

    assertThat(rowsOf(bags.aggregate("all", ALL).map(Bag::drain))).endsWith("abc");
  }

  @Test
  void aLaterRecordCannotChangeAValueThatItSharesWithAnEarlierOne() {
    var rows =
        bags.flatMap(bag -> List.of(bag, bag))
            .map(bag -> bag.with("!"))
            .aggregate("top", TOP)
            .map(MutableValuesTest::drainAll);

    assertThat(rowsOf(rows)).startsWith("a!", "a!a!!");
  }

  @Test
  void aWindowsResultSharesNothingWithAFrameThatLivesOn() {
    var latest = Aggregate.<Bag, Bag>of(BAG, new Bag(), Bag::withAll, (one, other) -> other);
    var rows =
        bags.window(
                "w",
                Windows.hopping(MINUTE.multipliedBy(2), MINUTE).withEarlyUpdates(),
                latest.and(TOP, (one, top) -> one.drain() + " " + drainAll(top)))
            .map(window -> window.value());

    assertThat(rowsOf(rows)).hasSize(4).containsOnly("abc cb");
  }

  @Test
  void aBatchHasEachValueAsItWasEmitted() {
    var rows =
        bags.<Bag>process(
                (message, context) -> {
                  context.emit(message.value());
                  context.emit(message.value().with("!"));
                })
            .mapBatch(batch -> batch.stream().map(one -> one.value().drain()).toList());

    assertThat(rowsOf(rows)).startsWith("a", "a!");
  }

  @Test
  void anArrayThatIsWrittenIsNotTheOneInState() {
    var bytes = Topic.of("bytes", Serdes.String(), Serdes.ByteArray());
    bags.mapWithState(
            State.value("count", Serdes.ByteArray(), new byte[1]),
            (bag, count) -> {
              count.get()[0]++;
              return count.get();
            })
        .write(bytes);

    assertThat(send(Simulation.withoutFaults().start(pipeline), BAGS, "abc").values(bytes, "k"))
        .containsExactly(new byte[] {1}, new byte[] {2}, new byte[] {3});
  }

  @Test
  void aLookupCannotChangeARow() {
    bags.lookup(OTHERS, bag -> "k", (bag, row) -> row.withAll(bag).drain()).write(ROWS);
    var simulation = send(Simulation.withoutFaults().start(pipeline), OTHERS, "r");

    assertThat(send(simulation, BAGS, "ab").values(ROWS, "k")).containsExactly("ra", "rb");
  }

  @Test
  void aJoinGivesTheSameWhicheverSideComesFirst() {
    for (Join join : List.of(Join.ever("j"), Join.within("j", MINUTE, MINUTE))) {
      Pipeline joining = Pipeline.named("job");
      joining
          .read(BAGS, EventTime.ofTimestamps())
          .join(
              joining.read(OTHERS, EventTime.ofTimestamps()),
              join,
              (left, right) -> left.drain() + right.drain())
          .write(ROWS);
      for (boolean leftFirst : List.of(true, false)) {
        var simulation = Simulation.withoutFaults().start(joining);
        send(simulation, leftFirst ? BAGS : OTHERS, leftFirst ? "ab" : "xy").records(ROWS);
        send(simulation, leftFirst ? OTHERS : BAGS, leftFirst ? "xy" : "ab");

        assertThat(simulation.values(ROWS, "k")).containsExactlyInAnyOrder("ax", "ay", "bx", "by");
      }
    }
  }

  @Test
  void onlyMutableResultsThatGoOnPassThroughTheSerde() {
    record Count(List<Long> digits) {}
    AtomicInteger encoded = new AtomicInteger();
    Function<Object, byte[]> counting =
        value -> {
          encoded.incrementAndGet();
          return new byte[1];
        };
    Serde<Count> counts =
        Serdes.serdeFrom(
            (topic, count) -> counting.apply(count), (topic, bytes) -> new Count(List.of()));
    Serde<Bag> mutable =
        Serdes.serdeFrom((topic, bag) -> counting.apply(bag), (topic, bytes) -> new Bag());
    var immutable =
        Aggregate.<Bag, Count>of(
            counts, new Count(List.of()), (count, bag) -> new Count(List.of(1L)));
    bags.aggregate("immutable", immutable.and(Aggregate.count(), (count, n) -> n)).map(n -> n);
    bags.aggregate("thinned", Aggregate.of(mutable, new Bag(), Bag::withAll)).latestPerKey();
    var simulation = Simulation.withoutFaults().partitions(1).start(pipeline);

    send(simulation, BAGS, "x".repeat(2_000)).deadLetters();

    assertThat(encoded.get()).isLessThan(200);
  }

  static class Counter extends AtomicLong {}

  @Test
  void aMapCannotChangeStateThatExtendsAHolderOfTheJdk() {
    Serde<Counter> serde =
        Serdes.serdeFrom(
            (topic, counter) -> new byte[] {counter.byteValue()},
            (topic, bytes) -> {
              Counter counter = new Counter();
              counter.set(bytes[0]);
              return counter;
            });
    var rows =
        bags.mapWithState(
                State.value("count", serde, new Counter()),
                (bag, count) -> {
                  count.get().incrementAndGet();
                  return count.get();
                })
            .map(counter -> "" + counter.getAndSet(0));

    assertThat(rowsOf(rows)).containsExactly("1", "2", "3");
  }

  @Test
  void eachBranchDrawsFromItsOwnRandom() {
    var dice = bags.map(bag -> new Random(1));
    dice.map(Random::nextLong);

    assertThat(rowsOf(dice.map(random -> "" + random.nextLong())))
        .containsOnly("" + new Random(1).nextLong());
  }

  @Test
  void branchesAreRefusedAValueThatCannotBeCopied() {
    var joiners = bags.map(bag -> new StringJoiner(","));
    joiners.map(joiner -> joiner.add("!"));

    assertThatThrownBy(() -> rowsOf(joiners.map(StringJoiner::toString)))
        .hasMessageContaining("java.util.StringJoiner cannot be copied");
  }
}
