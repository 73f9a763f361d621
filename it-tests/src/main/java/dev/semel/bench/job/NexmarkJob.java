package dev.semel.bench.job;

import dev.semel.Pipeline;
import dev.semel.bench.check.ExpectedRows;
import dev.semel.bench.check.NexmarkReference;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.handmade.HandmadeQueries;
import dev.semel.bench.input.NexmarkInput;
import dev.semel.bench.input.Workload;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import dev.semel.bench.streams.NexmarkTopologies;
import dev.semel.bench.streams.stock.StockTopologies;
import dev.semel.nexmark.Queries;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.kafka.streams.Topology;

/**
 * One of Nexmark's queries. Its records are the events of the topics that it reads.
 *
 * @param handmade whether each engine has code of its own in place of its stock operators, wherever
 *     that is faster
 */
public record NexmarkJob(int query, boolean handmade) implements Job {
  /** Makes the job on each engine's own windows and joins. */
  public NexmarkJob(int query) {
    this(query, false);
  }

  @Override
  public String name() {
    return "q" + query + (handmade ? "-handmade" : "");
  }

  @Override
  public Meter meter(Length length) {
    NexmarkInput input =
        input(length.choose(8_000_000, 22_000_000), length.choose(5_000_000, 12_000_000));
    ExpectedRows rows = NexmarkReference.of(query, input);
    ThroughputMeter meter =
        new ThroughputMeter(new Workload(input.feed(), rows::newCheck, IntStream::empty), 0.45)
            .withPhasesOfAtMost(length.choose(6, 11));
    // Reading every bid's row as it comes would take a good part of a core. Offsets alone will not
    // do for a query that gets to the end of its input, where Flink is slow to commit them.
    return query <= 1 ? meter : meter.byResults(input.records() / 16);
  }

  public NexmarkInput input(int bids, int others) {
    return query == 3 || query == 8
        ? new NexmarkInput(false, others)
        : new NexmarkInput(true, bids);
  }

  /** One for each core. */
  @Override
  public OptionalInt threads() {
    return OptionalInt.of(2);
  }

  @Override
  public void describe(Pipeline pipeline) {
    if (handmade) {
      HandmadeQueries.add(query, pipeline, OUTPUT);
    } else {
      Queries.add(query, pipeline, OUTPUT);
    }
  }

  @Override
  public Topology topology() {
    return handmade || query <= 2
        ? NexmarkTopologies.topology(query, OUTPUT)
        : StockTopologies.topology(query, OUTPUT);
  }

  @Override
  public Map<String, String> streamsSettings() {
    return handmade || query <= 2
        ? NexmarkTopologies.settings(query)
        : StockTopologies.settings(query);
  }

  @Override
  public List<Engine> engines(Length length) {
    return handmade && length == Length.QUICK ? List.of() : Engine.RIVALS;
  }

  @Override
  public List<Engine> enginesOnRequest() {
    return Engine.RIVALS;
  }
}
