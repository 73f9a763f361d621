package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * The general step: it sees the whole record, may use several states, and emits any number of
 * results. See {@link Flow#process}.
 */
@FunctionalInterface
public interface Processor<K, V extends @Nullable Object, R extends @Nullable Object> {
  /** Handles one record. The rules for all functions, given at {@link Flow}, apply. */
  void process(Message<K, V> message, Context<K, R> context);
}
