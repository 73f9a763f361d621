package dev.semel.internal.async;

import dev.semel.internal.operator.AsyncContext;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** An author's function, adapted to begin the calls of any async step. */
public interface Caller {
  /**
   * Returns whether it takes batches, and then gives a list of results. Otherwise it gets one
   * attempt.
   */
  boolean batched();

  /** Returns whether each call holds a thread of Semel's. */
  boolean blocks();

  @Nullable CompletionStage<?> call(List<Attempt> attempts, AsyncContext asyncContext);
}
