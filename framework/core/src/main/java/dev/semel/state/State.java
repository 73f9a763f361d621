package dev.semel.state;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.Json;
import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.plan.Names;
import dev.semel.internal.state.StateAccess;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.time.Times;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.kafka.common.serialization.Serde;

/**
 * Declares one named state. It holds no data, so it can be a constant.
 *
 * <p>The name is what ties stored data to the code: keep it, and steps may come and go around it.
 * It is 1 to 100 ASCII letters, digits, {@code .}, {@code _} and {@code -}. State is kept per
 * serialized key, in the partition where the record arrived. A record with no key cannot use it,
 * and is a bad record.
 *
 * <p>Objects stay decoded between records, and a change in place counts as a write. So do not put
 * one mutable object under two keys, or change it once the call has returned. Serdes are told the
 * topic {@code PIPELINE-STATE}, must give back an equal of what they were given, and must be
 * thread-safe if the process runs several workers.
 *
 * @param <H> the handle that steps get
 */
public final class State<H> {
  static {
    StateAccess.install(
        new StateAccess() {
          @Override
          public StateSpec spec(Object state) {
            return ((State<?>) state).spec;
          }

          @Override
          public Object handle(Object state, TaskState task) {
            State<?> declared = (State<?>) state;
            return declared.binder.apply(task, declared.spec);
          }
        });
  }

  private final StateSpec spec;
  private final BiFunction<TaskState, StateSpec, H> binder;

  private State(StateSpec spec, BiFunction<TaskState, StateSpec, H> binder) {
    Names.check("state", spec.name());

    this.spec = spec;
    this.binder = binder;
  }

  /** Declares one value per key, which is {@code initial} until it is set. */
  public static <T> State<ValueState<T>> value(String name, Serde<T> serde, T initial) {
    Objects.requireNonNull(initial, "initial");
    return new State<>(
        new StateSpec(name, StateKind.Declared.VALUE, serde, null, initial, 0),
        (task, spec) -> new ValueState<>(task.value(spec)));
  }

  /**
   * Declares one value per key, stored as {@linkplain Json JSON}.
   *
   * @throws dev.semel.SemelException if the type or {@code initial} would not read back as it is
   */
  public static <T> State<ValueState<T>> json(String name, Class<T> type, T initial) {
    return value(name, Json.serde(type), initial);
  }

  /** As {@link #json(String, Class, Object)}, for a generic type such as {@code Set<Long>}. */
  public static <T> State<ValueState<T>> json(String name, TypeReference<T> type, T initial) {
    return value(name, Json.serde(type), initial);
  }

  /** Declares one map per key. An entry key that does not read back as itself is a bad record. */
  public static <K, V> State<MapState<K, V>> map(String name, Serde<K> keys, Serde<V> values) {
    Objects.requireNonNull(keys, "keys");
    return new State<>(
        new StateSpec(name, StateKind.Declared.MAP, values, JsonSerde.forKeys(keys), null, 0),
        (task, spec) -> new MapState<>(task.map(spec)));
  }

  /** Declares one list per key. */
  public static <T> State<ListState<T>> list(String name, Serde<T> elements) {
    return new State<>(
        new StateSpec(name, StateKind.Declared.LIST, elements, null, null, 0),
        (task, spec) -> new ListState<>(task.list(spec)));
  }

  /**
   * Returns this state, but cleared for a key once no step that declares it has run for that key in
   * so long. That goes by event time on a flow that has it, and by the wall clock otherwise. A map
   * or a list goes as a whole. Data from before the expiry was declared begins to age with its
   * key's next record.
   */
  public State<H> expiringAfter(Duration unused) {
    return new State<>(spec.expiringAfter(Times.positiveMillis("expiry", unused)), binder);
  }

  /** Returns the state's name. */
  public String name() {
    return spec.name();
  }
}
