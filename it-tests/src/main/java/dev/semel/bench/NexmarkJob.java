package dev.semel.bench;

import dev.semel.Pipeline;
import dev.semel.bench.streams.NexmarkTopologies;
import dev.semel.nexmark.Queries;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.streams.Topology;

/** One of Nexmark's queries. Its records are the events of the topics that it reads. */
record NexmarkJob(int query) implements Job {
  @Override
  public String name() {
    return "q" + query;
  }

  @Override
  public Meter meter(Length length) {
    NexmarkInput input =
        input(length.choose(8_000_000, 24_000_000), length.choose(5_000_000, 13_000_000));
    ExpectedRows rows = NexmarkReference.of(query, input);
    ThroughputMeter meter =
        new ThroughputMeter(new Workload(input.feed(), rows::newCheck, IntStream::empty), 0.45)
            .withPhasesOfAtMost(length.choose(6, 14));
    return query <= 2 ? meter : meter.byResults(input.records() / 16);
  }

  NexmarkInput input(int bids, int others) {
    return query == 3 || query == 8
        ? new NexmarkInput(false, others)
        : new NexmarkInput(true, bids);
  }

  @Override
  public void describe(Pipeline pipeline) {
    Queries.add(query, pipeline, OUTPUT);
  }

  @Override
  public Topology topology() {
    return NexmarkTopologies.topology(query, OUTPUT);
  }

  @Override
  public Map<String, String> streamsSettings() {
    return NexmarkTopologies.settings(query);
  }

  @Override
  public List<Engine> engines(Length length) {
    return Engine.RIVALS;
  }
}
