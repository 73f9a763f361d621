package dev.semel.internal.state;

import java.util.Map;
import java.util.Objects;

/** Binds declared states to one task's cache. */
public final class TaskState {
  private final String pipeline;
  private final Map<String, Integer> ids;
  private final StateCache cache;
  private final KeyScope scope;

  /** {@code ids} gives each state's name the id that the control topic has for it. */
  public TaskState(String pipeline, Map<String, Integer> ids, StateCache cache) {
    this.pipeline = pipeline;
    this.ids = ids;
    this.cache = cache;
    this.scope = new KeyScope(cache);
  }

  public StateCache cache() {
    return cache;
  }

  public KeyScope scope() {
    return scope;
  }

  public KeyedValue value(StateSpec spec) {
    return new KeyedValue(
        id(spec), cache, scope, codec(spec), Objects.requireNonNull(spec.initial()));
  }

  public KeyedMap map(StateSpec spec) {
    // A topic of its own for the keys' serde, or a registry would file both under one subject.
    return new KeyedMap(id(spec), cache, scope, codec(spec), spec, topic(spec) + "-keys");
  }

  public KeyedList list(StateSpec spec) {
    return new KeyedList(id(spec), cache, scope, codec(spec), spec.name());
  }

  private int id(StateSpec spec) {
    return Objects.requireNonNull(ids.get(spec.name()));
  }

  private ValueCodec codec(StateSpec spec) {
    return new ValueCodec(spec.name(), topic(spec), spec.values(), spec.initial());
  }

  /** States share a changelog but not a schema, so each serde is told a name of its own. */
  private String topic(StateSpec spec) {
    return pipeline + "-" + spec.name();
  }
}
