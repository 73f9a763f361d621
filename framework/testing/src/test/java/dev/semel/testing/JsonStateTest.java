package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import dev.semel.window.Join;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

/** What is committed as JSON is what the step had, or nothing is committed. */
class JsonStateTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("out", Long.class);

  static class Account {
    private long total;
  }

  static class Plain {
    public long total;
  }

  static class Premium extends Plain {
    public long bonus;
  }

  record Box<T>(T content) {}

  record Bag(Map<String, Object> fields) {}

  record Ranking(TreeSet<Long> best) {}

  record Counts(Map<Long, Long> byAmount) {}

  sealed interface Status {}

  record Open() implements Status {}

  record Closed(long cents) implements Status {}

  record Deal(Status status) {}

  static class Unmakeable {
    public final long cents;

    Unmakeable(long cents, long tax) {
      this.cents = cents + tax;
    }
  }

  record Holder(List<Unmakeable> all) {}

  private final Pipeline pipeline = Pipeline.named("job");

  private <T> Simulation run(State<ValueState<T>> state, BiFunction<T, Long, T> add) {
    pipeline
        .read(IN)
        .mapWithState(
            state,
            (n, value) -> {
              value.set(add.apply(value.get(), n));
              return n;
            })
        .write(OUT);
    return Simulation.withoutFaults().start(pipeline).send(IN, "k", 20L).send(IN, "k", 10L);
  }

  private <T> T committed(Class<T> type, T initial, BiFunction<T, Long, T> add) {
    var state = State.json("kept", type, initial);
    return run(state, add).state(state, IN, "k", ValueState::get);
  }

  private <T> void assertRefused(Class<T> type, T initial, BiFunction<T, Long, T> add, String why) {
    assertThatThrownBy(() -> committed(type, initial, add))
        .isInstanceOf(SemelException.class)
        .hasMessageContainingAll("'kept'", type.getSimpleName(), why);
  }

  record Doubling(List<Long> items) {
    public List<Long> getAll() {
      return items;
    }
  }

  record Rounding(long cents) {
    public long getCents() {
      return cents / 100;
    }
  }

  record Masking(String card) {
    @Override
    public String card() {
      return card.replaceAll("[0-9]", "*");
    }
  }

  record Scaling(long cents) {
    Scaling {
      cents *= 100;
    }
  }

  @Test
  void aRecordWhoseGetterReturnsItsListIsKept() {
    assertThat(
            committed(
                Doubling.class, new Doubling(List.of()), (last, n) -> new Doubling(List.of(n))))
        .isEqualTo(new Doubling(List.of(10L)));
  }

  @Test
  void aRecordWhoseGetterHidesAComponentIsRefused() {
    assertRefused(Rounding.class, new Rounding(0), (last, n) -> new Rounding(n), "Rounding.cents");
  }

  @Test
  void aRecordWhoseAccessorChangesItsValueIsRefused() {
    assertRefused(Masking.class, new Masking(""), (last, n) -> new Masking("" + n), "Masking.card");
  }

  @Test
  void aRecordWhoseConstructorChangesItsValueAgainIsRefused() {
    assertRefused(Scaling.class, new Scaling(0), (last, n) -> new Scaling(n), "Scaling.cents");
  }

  @Test
  void aPrivateFieldIsKept() {
    Account kept =
        committed(
            Account.class,
            new Account(),
            (account, n) -> {
              account.total += n;
              return account;
            });

    assertThat(kept.total).isEqualTo(30);
  }

  @Test
  void aSubclassIsKept() {
    Plain kept =
        committed(
            Plain.class,
            new Premium(),
            (account, n) -> {
              Premium next = new Premium();
              next.bonus = n + (account instanceof Premium premium ? premium.bonus : -1);
              return next;
            });

    assertThat(kept)
        .isInstanceOfSatisfying(Premium.class, it -> assertThat(it.bonus).isEqualTo(30));
  }

  @Test
  void aSealedFieldIsKept() {
    assertThat(committed(Deal.class, new Deal(new Open()), (deal, n) -> new Deal(new Closed(n))))
        .isEqualTo(new Deal(new Closed(10)));
  }

  @Test
  void aSortedMapStaysSortedThoughItsFieldIsAPlainMap() {
    Counts kept =
        committed(
            Counts.class,
            new Counts(new TreeMap<>()),
            (counts, n) -> {
              counts.byAmount().put(n, 1L);
              return counts;
            });

    kept.byAmount().put(15L, 1L);
    assertThat(kept.byAmount().keySet()).containsExactly(10L, 15L, 20L);
  }

  @Test
  void aGenericHolderWithoutItsTypeIsRefused() {
    assertRefused(
        Box.class,
        new Box<>(null),
        (box, n) -> new Box<>(new Closed(n)),
        "the field Box.content holds the type Closed, which would read back as LinkedHashMap");
  }

  @Test
  void aRawSetOfLongsIsRefused() {
    assertRefused(
        HashSet.class, new HashSet<>(), (set, n) -> new HashSet<>(Set.of(n)), "TypeReference");
  }

  @Test
  void aLongInAMapOfObjectsIsRefused() {
    assertRefused(
        Bag.class,
        new Bag(new HashMap<>()),
        (bag, n) -> new Bag(Map.of("total", n)),
        "the field Bag.fields holds the type Long, which would read back as Integer");
  }

  @Test
  void aComparatorIsRefusedWhenTheStateIsDeclared() {
    var initial = new Ranking(new TreeSet<>(Comparator.reverseOrder()));

    assertThatThrownBy(() -> State.json("kept", Ranking.class, initial))
        .isInstanceOf(SemelException.class)
        .hasMessageContaining("the field Ranking.best would read back without its comparator");
  }

  @Test
  void aComparatorThatComesLaterFailsItsRecordAlone() {
    pipeline.onFailure(OnFailure.deadLetter());
    var state = State.json("kept", Ranking.class, new Ranking(new TreeSet<>()));
    Simulation simulation =
        run(
            state,
            (ranking, n) -> {
              TreeSet<Long> best = new TreeSet<>(n == 10 ? Comparator.<Long>reverseOrder() : null);
              best.add(n);
              return new Ranking(best);
            });

    assertThat(simulation.values(OUT, "k")).containsExactly(20L);
    assertThat(simulation.deadLetters()).hasSize(1);
    Ranking kept = simulation.state(state, IN, "k", ValueState::get);
    assertThat(kept.best()).containsExactly(20L);
  }

  @Test
  void aTypeThatCannotBeReadIsRefusedWhereverItWouldBeStored() {
    var serde = Json.serde(Holder.class);
    var holders = pipeline.read(IN).map(n -> new Holder(new ArrayList<>())).withSerde(serde);
    List<Runnable> uses =
        List.of(
            () -> State.list("kept", serde),
            () -> holders.shuffle(Topic.json("kept", Holder.class)),
            () -> holders.join(holders, Join.ever("kept"), (left, right) -> left),
            () ->
                holders.aggregate(
                    "kept", Aggregate.top(1, Comparator.comparing(Object::toString), serde)),
            () -> holders.mapAsync(Async.named("kept"), CompletableFuture::completedFuture));

    for (Runnable use : uses) {
      assertThatThrownBy(use::run)
          .isInstanceOf(SemelException.class)
          .hasMessageContainingAll(
              "kept", "the field Holder.all has the type Unmakeable", "a constructor");
    }
  }

  private void assertALongInABagStops() {
    assertThatThrownBy(
            () -> Simulation.withoutFaults().start(pipeline).send(IN, "k", 1L).values(OUT, "k"))
        .hasMessageContaining("the field Bag.fields holds the type Long");
  }

  @Test
  void aShuffleRefusesAValueThatItWouldChange() {
    pipeline
        .read(IN)
        .map(n -> new Bag(Map.of("n", n)))
        .shuffle(Topic.json("bags", Bag.class))
        .map(bag -> 0L)
        .write(OUT);

    assertALongInABagStops();
  }

  @Test
  void soDoesAnAccumulator() {
    pipeline
        .read(IN)
        .map(n -> new Bag(Map.of("n", n)))
        .aggregate(
            "top", Aggregate.top(1, Comparator.comparing(Object::toString), Json.serde(Bag.class)))
        .map(bags -> 0L)
        .write(OUT);

    assertALongInABagStops();
  }

  @Test
  void soDoesACall() {
    pipeline
        .read(IN)
        .map(n -> new Bag(Map.of("n", n)))
        .withSerde(Json.serde(Bag.class))
        .mapAsync(Async.named("call"), call -> CompletableFuture.completedFuture(0L))
        .write(OUT);

    assertALongInABagStops();
  }

  @Test
  void aShuffledFlowStillSharesItsSerdeWithOneThatIsNot() {
    var shuffled = pipeline.read(IN).shuffle(Topic.json("moved", Long.class));
    shuffled
        .merge(pipeline.read(Topic.json("other", Long.class)))
        .mapAsync(Async.named("call"), call -> CompletableFuture.completedFuture(call.value()))
        .write(OUT);

    assertThat(Simulation.withoutFaults().start(pipeline).send(IN, "k", 1L).values(OUT, "k"))
        .containsExactly(1L);
  }
}
