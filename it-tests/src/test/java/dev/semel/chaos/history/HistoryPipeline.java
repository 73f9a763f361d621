package dev.semel.chaos.history;

import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.chaos.rig.Probe;
import dev.semel.harness.Noise;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import org.apache.kafka.common.serialization.Serdes;

/** What the workers run. */
public final class HistoryPipeline implements PipelineProvider {
  private static final int OVERSIZED = 2 << 20;

  private final String name = System.getProperty("history.name");
  private final int padding = Integer.getInteger("history.padding");

  @Override
  public Pipeline pipeline() {
    Probe.listen(name);
    Pipeline pipeline = Pipeline.named(name);
    pipeline
        .read(Topic.of(name + "-in", Serdes.String(), Serdes.String()))
        .inStage("history")
        .mapWithState(State.value("chain", Serdes.String(), Chain.EMPTY.text()), this::apply)
        .write(Topic.of(name + "-out", Serdes.String(), Serdes.String()));
    return pipeline;
  }

  private String apply(String input, ValueState<String> state) {
    String[] words = input.split(" ", 2);
    long id = Long.parseLong(words[0]);
    Op op = Op.valueOf(words[1]);
    String next = Chain.parse(state.get()).then(id).text();
    if (op == Op.DELETE) {
      state.clear();
    } else {
      state.set(next + (op == Op.OVERSIZED_STATE ? oversized() : " ".repeat(padding)));
    }
    Probe.onRecord();
    return id + " " + next + (op == Op.OVERSIZED_OUTPUT ? oversized() : "");
  }

  private static String oversized() {
    return " " + Noise.text(0, OVERSIZED);
  }
}
