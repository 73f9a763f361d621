package dev.semel.bench.job;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.check.OutputCheck;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;

/** A running count and sum per key. An engine may write only a key's latest total per commit. */
public abstract class AggregateJob implements PaymentJob {
  static final String STORE = "totals";

  public record Total(long count, long sum) {
    static final Total EMPTY = new Total(0, 0);

    Total plus(Payment payment) {
      return new Total(count + 1, sum + payment.cents());
    }
  }

  @Override
  public final OutputCheck check(Input input) {
    return OutputCheck.latestPerKey(
        input, (index, count, sum) -> "{\"count\":" + count + ",\"sum\":" + sum + "}");
  }

  @Override
  public final void describe(Pipeline pipeline) {
    pipeline
        .read(Topic.json(INPUT, Payment.class))
        .aggregate(STORE, Aggregate.of(Json.serde(Total.class), Total.EMPTY, Total::plus))
        .latestPerKey()
        .write(Topic.json(OUTPUT, Total.class));
  }
}
