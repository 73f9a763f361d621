package dev.semel.bench.job;

import dev.semel.Pipeline;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.meter.Meter;
import java.util.List;
import java.util.OptionalInt;
import org.apache.kafka.streams.Topology;

/** A job on Semel alone, with so many partitions and workers. */
public record Variant(Job job, int partitions, int workers) implements Job {
  @Override
  public String name() {
    return job.name() + "-" + partitions + "p-" + workers + "w";
  }

  @Override
  public Meter meter(Length length) {
    return job.meter(length);
  }

  @Override
  public void describe(Pipeline pipeline) {
    job.describe(pipeline);
  }

  @Override
  public Topology topology() {
    return job.topology();
  }

  @Override
  public OptionalInt threads() {
    return OptionalInt.of(workers);
  }

  @Override
  public List<Engine> engines(Length length) {
    return List.of(Engine.SEMEL);
  }
}
