package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;

/** A total in each kind of JSON state goes on after a restart. */
class JsonRestartTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("out", Long.class);

  static class Account {
    private long runningTotal;

    static Account of(long total) {
      Account account = new Account();
      account.runningTotal = total;
      return account;
    }
  }

  record Box<T>(T content) {}

  sealed interface First {}

  record Sum(long cents) implements First {}

  sealed interface Grown {}

  @JsonTypeName("Sum")
  record Renamed(long cents) implements Grown {}

  record Added(long count) implements Grown {}

  sealed interface Shrunk {}

  record Other(long cents) implements Shrunk {}

  private static <T> Pipeline totals(
      State<ValueState<T>> state, ToLongFunction<T> total, Function<Long, T> holding) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(IN)
        .mapWithState(
            state,
            (n, value) -> {
              value.set(holding.apply(total.applyAsLong(value.get()) + n));
              return total.applyAsLong(value.get());
            })
        .write(OUT);
    return pipeline;
  }

  private static Simulation addTwice(Pipeline pipeline) {
    return Simulation.withoutFaults().start(pipeline).send(IN, "k", 10L).send(IN, "k", 10L);
  }

  private static void assertGoesOn(Pipeline pipeline) {
    assertThat(addTwice(pipeline).restart().send(IN, "k", 10L).values(OUT, "k"))
        .containsExactly(10L, 20L, 30L);
  }

  @Test
  void aPrivateField() {
    var state = State.json("total", Account.class, new Account());

    assertGoesOn(totals(state, account -> account.runningTotal, Account::of));
  }

  @Test
  void aGenericTypeByItsToken() {
    var state =
        State.json("total", new TypeReference<Box<List<Long>>>() {}, new Box<>(List.of(0L)));

    assertGoesOn(totals(state, box -> box.content().get(0), n -> new Box<>(List.of(n))));
  }

  @Test
  void theAuthorsMapper() {
    var mapper = new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    var state = State.value("total", Json.serde(Account.class, mapper), new Account());

    assertGoesOn(totals(state, account -> account.runningTotal, Account::of));
  }

  @Test
  void aSealedTypeMayGainMembersAndKeepOldNamesButNotLoseThem() {
    Simulation simulation =
        addTwice(
            totals(
                State.json("total", First.class, new Sum(0)), it -> ((Sum) it).cents(), Sum::new));
    Pipeline shrunk = totals(State.json("total", Shrunk.class, new Other(0)), it -> 0, Other::new);
    Pipeline grown =
        totals(
            State.json("total", Grown.class, new Renamed(0)),
            it -> ((Renamed) it).cents(),
            Renamed::new);

    assertThatThrownBy(() -> simulation.deploy(shrunk))
        .isInstanceOf(SemelException.class)
        .hasMessageContainingAll("<Sum>", "migrateState");
    assertThat(simulation.deploy(grown).send(IN, "k", 10L).values(OUT, "k"))
        .containsExactly(10L, 20L, 30L);
  }

  @Test
  void aTopicOfAGenericTypeGivesItsElements() {
    var batches = Topic.json("batches", new TypeReference<List<First>>() {});
    Pipeline pipeline = Pipeline.named("job");
    pipeline.read(batches).flatMap(all -> all).map(it -> ((Sum) it).cents()).write(OUT);

    assertThat(
            Simulation.withoutFaults()
                .start(pipeline)
                .send(batches, "k", List.of(new Sum(1), new Sum(2)))
                .values(OUT, "k"))
        .containsExactly(1L, 2L);
  }
}
