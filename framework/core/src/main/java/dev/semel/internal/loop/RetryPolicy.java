package dev.semel.internal.loop;

import dev.semel.internal.kafka.KafkaFault;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What a loop does when a question to Kafka fails. It reports a fault that may pass, and asks again
 * in a later step. Any other fault stops the instance. A loop that is ending needs no answer, so it
 * neither reports nor fails for the lack of one.
 */
public final class RetryPolicy {
  private final Loop loop;
  private final boolean optional;
  private final Consumer<KafkaFault> report;

  private RetryPolicy(Loop loop, boolean optional, Consumer<KafkaFault> report) {
    this.loop = loop;
    this.optional = optional;
    this.report = report;
  }

  public static RetryPolicy of(Loop loop, Consumer<KafkaFault> report) {
    return new RetryPolicy(loop, false, report);
  }

  /** For work that the pipeline can do without, so that no fault stops it. */
  public static RetryPolicy ofOptional(Loop loop, Consumer<KafkaFault> report) {
    return new RetryPolicy(loop, true, report);
  }

  /** Returns the result of the work, or {@code otherwise} if it is to be tried again. */
  public <T> T attempt(Supplier<T> work, T otherwise) {
    try {
      return work.get();
    } catch (KafkaFault e) {
      if (!optional && !e.worthRetrying()) {
        throw e;
      }
      if (!loop.ending()) {
        report.accept(e);
      }
      return otherwise;
    }
  }

  /** Returns whether the work was done. */
  public boolean attempt(Runnable work) {
    return attempt(
        () -> {
          work.run();
          return true;
        },
        false);
  }
}
