package dev.semel.docs;

import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.testing.Simulation;
import java.time.Instant;
import java.util.concurrent.CompletionStage;

/** What the manual's snippets take for granted. Each is compiled in a subclass, and never run. */
public abstract class Given {
  public record Payment(String id, String account, String merchant, long cents, long millis) {}

  public record Account(long count, long balance) {}

  public record Total(long count, long sum) {}

  public record Takings(String merchant, Instant minute, long cents) {}

  public record Click() {}

  public record Order(String id) {}

  public interface Risk {
    CompletionStage<Integer> score(Order order, String idempotencyKey);
  }

  public Pipeline pipeline;
  public Pipeline first;
  public Pipeline second;
  public Simulation simulation;
  public Running running;
  public Flow<String, Order> orders;
  public Risk risk;
  public Topic<String, Payment> payments;
  public Topic<String, Long> amounts;
  public Topic<String, Click> clicks;
  public Topic<String, Long> counts;
  public Topic<String, Long> totals;
}
