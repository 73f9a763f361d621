package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.failure.Rule;
import dev.semel.internal.time.Times;
import java.time.Duration;

/**
 * What to do when a record, a timer or a window fails. Give it to {@link Pipeline#onFailure} or
 * {@link Flow#onFailure}. Immutable.
 *
 * <p>Before any policy applies, all that the record did to state, timers and outputs since its
 * source, shuffle or async step is undone. An {@link Error}, a fault of Kafka or of stored state,
 * or a misuse of {@link Context} or {@link Message} is no record's failure, and always stops the
 * pipeline.
 *
 * <pre>{@code
 * pipeline
 *     .onFailure(OnFailure.deadLetter().afterRetries(5, ofMillis(100), ofSeconds(10)).when(IOException.class))
 *     .onFailure(OnFailure.deadLetter());
 * }</pre>
 */
public final class OnFailure {
  private final Rule rule;

  private OnFailure(Rule rule) {
    this.rule = rule;
  }

  /** Stops the pipeline with a {@link BadRecordException}, as happens if no policy applies. */
  public static OnFailure stop() {
    return new OnFailure(Rule.STOP);
  }

  /** Writes the record to {@code PIPELINE-dead-letters}, in the same transaction, and goes on. */
  public static OnFailure deadLetter() {
    return new OnFailure(new Rule(Exception.class, 0, 0, 0, true));
  }

  /**
   * Tries again first, up to so many times. The wait doubles each time, up to the longest.
   *
   * <p>Meanwhile the record is kept as state, with the later ones of its key behind it, and other
   * keys go on. Event time waits for it.
   */
  public OnFailure afterRetries(int retries, Duration firstWait, Duration longestWait) {
    long first = Times.positiveMillis("first wait", firstWait);
    long longest = Times.positiveMillis("longest wait", longestWait);
    if (retries < 0 || longest < first) {
      throw new SemelException(
          "Retries cannot be fewer than none, nor their longest wait shorter than their first.");
    }
    return new OnFailure(new Rule(rule.type(), retries, first, longest, rule.deadLetter()));
  }

  /**
   * Applies only to an exception of this type, or one that such an exception has caused. For
   * several types, add a policy for each.
   */
  public OnFailure when(Class<? extends Exception> type) {
    if (rule.type() != Exception.class) {
      throw new SemelException(
          "This policy is for %s already. Add another for %s."
              .formatted(rule.type().getName(), type.getName()));
    }
    return new OnFailure(
        new Rule(
            requireNonNull(type, "type"),
            rule.retries(),
            rule.firstBackoffMillis(),
            rule.longestBackoffMillis(),
            rule.deadLetter()));
  }

  Rule rule() {
    return rule;
  }
}
