package dev.semel.internal.operator;

import dev.semel.internal.record.RecordContext;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** Makes spans of a task's work. When it is off, nothing stands in a record's way. Thread-safe. */
public interface Tracing {
  Tracing NONE = new Tracing() {};

  /**
   * Returns the way from the start of a segment into its steps. Each record gets a span, whose
   * context replaces that in its headers.
   *
   * @param mayBegin whether a record that has no context may begin a trace
   */
  default Operator spanning(String segment, boolean mayBegin, Operator next) {
    return next;
  }

  /** Begins a call for some records, within a span that ends with it. */
  default CompletionStage<?> calling(
      String step, Supplier<List<RecordContext>> records, Supplier<CompletionStage<?>> call) {
    return call.get();
  }

  /** Returns work for another thread, which will run in this thread's present span. */
  default <T> Callable<T> carrying(Callable<T> work) {
    return work;
  }
}
