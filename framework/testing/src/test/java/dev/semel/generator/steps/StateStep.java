package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.state.ListState;
import dev.semel.state.MapState;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;

/** Passes on each key's last two values, which a tombstone clears. It fails after its change. */
record StateStep(Form form, Expiry expiry) implements Step {
  private static final int KEPT = 2;

  enum Form {
    /** A value that is changed in place. */
    VALUE,
    LIST,
    MAP
  }

  record Recent(List<String> values) {}

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needKeys();
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return at.guarded(
        switch (form) {
          case VALUE ->
              keep(
                  at,
                  State.json(at.name, Recent.class, new Recent(new ArrayList<>())),
                  StateStep::inValue);
          case LIST -> keep(at, State.list(at.name, Values.SERDE), StateStep::inList);
          case MAP -> keep(at, State.map(at.name, Serdes.Long(), Values.SERDE), StateStep::inMap);
        });
  }

  private <H> Flow<String, String> keep(
      Wiring at, State<H> state, BiFunction<String, H, List<String>> add) {
    return at.in()
        .mapWithState(
            expiry.of(state, at),
            (value, handle) -> at.checked(Values.of(at.name, add.apply(value, handle))));
  }

  private static List<String> inValue(String value, ValueState<Recent> state) {
    if (value == null) {
      state.clear();
      return List.of();
    }
    List<String> values = state.get().values();
    values.add(value);
    if (values.size() > KEPT) {
      values.remove(0);
    }
    return values;
  }

  private static List<String> inList(String value, ListState<String> state) {
    if (value == null) {
      state.clear();
    } else {
      state.add(value);
    }
    if (state.size() > KEPT) {
      state.removeFirst();
    }
    return IntStream.range(0, state.size()).mapToObj(state::get).toList();
  }

  private static List<String> inMap(String value, MapState<Long, String> state) {
    if (value == null) {
      state.clear();
      return List.of();
    }
    long next = 0;
    for (Map.Entry<Long, String> entry : state) {
      next = entry.getKey() + 1;
    }
    state.put(next, value);
    state.remove(next - KEPT);
    List<String> values = new ArrayList<>();
    state.forEach(entry -> values.add(entry.getValue()));
    return values;
  }

  @Override
  public void accept(Meaning at, Item item) {
    at.needOrder(item.key(), item);
    expiry.use(at, item);
    List<String> all = item.value() == null ? List.of() : at.append(item.key(), item.value());
    List<String> last = all.subList(Math.max(0, all.size() - KEPT), all.size());
    at.set(item.key(), last);
    at.emit(item.withValue(at.checked(Values.of(at.name, last))));
  }
}
