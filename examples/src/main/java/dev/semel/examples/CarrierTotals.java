package dev.semel.examples;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import org.jspecify.annotations.Nullable;

/** Counts flights, which are keyed by carrier, and writes the carrier's total after each one. */
public final class CarrierTotals implements PipelineProvider {
  record Flight(String carrier) {}

  record Total(@Nullable String carrier, long flights) {}

  @Override
  public Pipeline pipeline() {
    var totals = Pipeline.named("carrier-totals").onFailure(OnFailure.deadLetter());
    totals
        .read(Topic.json("flights", Flight.class))
        .aggregate("flights", Aggregate.count())
        .messages()
        .map(count -> new Total(count.key(), count.value()))
        .write(Topic.json("carrier-totals", Total.class));
    return totals;
  }
}
