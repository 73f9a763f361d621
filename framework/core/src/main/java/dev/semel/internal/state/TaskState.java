package dev.semel.internal.state;

import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.model.StateIds;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/** Binds declared states to one task's cache. */
public final class TaskState implements SavepointParticipant {
  private final Codecs codecs;
  private final Map<String, Integer> ids;
  private final StateCache cache;
  private final KeyScope scope;
  private final boolean transactional;

  /** {@code ids} gives each state's name the id that the control topic has for it. */
  public TaskState(
      Codecs codecs, Map<String, Integer> ids, StateCache cache, boolean transactional) {
    this.transactional = transactional;
    this.codecs = codecs;
    this.ids = ids;
    this.cache = cache;
    this.scope = new KeyScope(cache);
    if (!codecs.keepObjects()) {
      cache.decodeInEachEpoch();
    }
  }

  public StateCache cache() {
    return cache;
  }

  /** Returns whether an epoch's changes are stored all or not at all. */
  public boolean transactional() {
    return transactional;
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
    return new KeyedMap(
        id(spec), cache, scope, codec(spec), spec, codecs.topic(spec.name() + "-keys"));
  }

  public KeyedList list(StateSpec spec) {
    return new KeyedList(id(spec), cache, scope, codec(spec), spec.name());
  }

  public Cells cells(StateSpec spec) {
    return new Cells(id(spec), cache, codec(spec));
  }

  /** For a state whose cells are of several kinds, each under keys of its own. */
  public Cells cells(StateSpec spec, ValueCodec codec) {
    return new Cells(id(spec), cache, codec);
  }

  /** Lets a step move parts out of a state's large values before they are stored. */
  public void whenLarge(StateSpec spec, StateCache.Shrinker shrinker) {
    cache.whenLarge(id(spec), shrinker);
  }

  public TimerQueue timerQueue(StateSpec spec) {
    return new TimerQueue(id(spec), cache, codec(spec));
  }

  /** Returns what deletes the scope's key's share of one of an author's states. */
  public Runnable eraser(StateSpec spec) {
    if (spec.kind() == StateKind.Declared.VALUE) {
      KeyedValue value = value(spec);
      return () -> value.set(null);
    }
    return spec.kind() == StateKind.Declared.MAP ? map(spec)::clear : list(spec)::clear;
  }

  /**
   * Deletes up to so many entries of a state that has left the pipeline, and returns the key to go
   * on from, or null.
   */
  public byte @Nullable [] purge(int id, byte @Nullable [] from, int most) {
    RangeScan scan =
        new RangeScan(
            cache,
            codecs.of("dropped", Serdes.ByteArray(), null),
            from == null ? StateIds.startOf(id) : from,
            StateIds.startOf(id + 1));
    for (int deleted = 0; scan.advance(); deleted++) {
      if (deleted == most) {
        return scan.key();
      }
      cache.writeScannable(scan.cell(), null);
    }
    return null;
  }

  @Override
  public void beforeSavepoint() {
    cache.save();
  }

  @Override
  public void rollBack() {
    scope.reset();
    cache.rollBack();
  }

  private int id(StateSpec spec) {
    return Objects.requireNonNull(ids.get(spec.name()));
  }

  private ValueCodec codec(StateSpec spec) {
    return codecs.of(spec.name(), spec.values(), spec.initial());
  }
}
