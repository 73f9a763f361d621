package dev.semel.bench.job;

import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.engine.Engine;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;

/** Copies bytes, to show how near Semel comes to what the clients and the broker allow. */
public final class RawCopyJob extends CopyJob {
  @Override
  public String name() {
    return "copy-raw";
  }

  @Override
  public void describe(Pipeline pipeline) {
    pipeline
        .read(Topic.of(INPUT, Serdes.ByteArray(), Serdes.ByteArray()))
        .write(Topic.of(OUTPUT, Serdes.ByteArray(), Serdes.ByteArray()));
  }

  @Override
  public List<Engine> engines(Length length) {
    return List.of(Engine.LOOP, Engine.SEMEL);
  }
}
