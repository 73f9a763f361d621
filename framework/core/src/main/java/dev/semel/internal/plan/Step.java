package dev.semel.internal.plan;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.shuffle.Combination;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.time.EventTimeSpec;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One step as the author described it. Nothing durable depends on its id or its name.
 *
 * @param id its place in the graph; a step's inputs all have lower ids
 * @param name what errors call it
 */
public record Step(int id, String name, List<Exit> inputs, Work work) {
  /** The most exits that a step has. */
  static final int MAX_EXITS = 2;

  Timing timing() {
    return work instanceof Operate operate ? operate.timing() : Timing.NONE;
  }

  boolean is(Timing.Trait trait) {
    return timing().traits().contains(trait);
  }

  /** Returns the steps that feed it. A shuffle is read by the step after the one that writes it. */
  List<Integer> after() {
    return work instanceof Receive
        ? List.of(id - 1)
        : inputs.stream().map(Exit::step).distinct().toList();
  }

  /** One of a step's exits. */
  public record Exit(int step, int index) {}

  /** What a step does. */
  public sealed interface Work {}

  /** Brings records into a stage. */
  public sealed interface Entry extends Work {
    TopicSpec topic();

    boolean timed();

    /** Returns what the stage is called unless the author says. */
    String stageName();
  }

  /** Reads one of the pipeline's sources. */
  public record Read(TopicSpec topic, @Nullable EventTimeSpec time) implements Entry {
    @Override
    public boolean timed() {
      return time != null;
    }

    @Override
    public String stageName() {
      return topic.name();
    }
  }

  /** Reads a shuffle. It has no inputs in the graph, which is what cuts a pipeline into stages. */
  public record Receive(ShuffleSpec shuffle) implements Entry {
    @Override
    public TopicSpec topic() {
      return shuffle.topic();
    }

    @Override
    public boolean timed() {
      return shuffle.timed();
    }

    @Override
    public String stageName() {
      return shuffle.name();
    }
  }

  /**
   * Writes a shuffle, and begins the aggregate that follows it if there is a {@code combination}.
   */
  public record Send(ShuffleSpec shuffle, @Nullable Combination combination) implements Work {}

  /**
   * Runs an operator.
   *
   * @param outputs the topics that it is known to write before it runs
   * @param routes whether it picks topics to write as it runs
   * @param tables the topics that it looks rows up in
   * @param combination how its work can be begun before a shuffle, if it can
   * @param coalesces whether it passes on only a key's latest record of each epoch
   */
  public record Operate(
      Function<OperatorContext, Operator> factory,
      List<StateSpec> states,
      List<String> outputs,
      boolean routes,
      List<TopicSpec> tables,
      @Nullable Combination combination,
      boolean coalesces,
      Timing timing)
      implements Work {
    public static Operate of(Function<OperatorContext, Operator> factory) {
      return new Operate(factory, List.of(), List.of(), false, List.of(), null, false, Timing.NONE);
    }

    public Operate keeping(List<StateSpec> kept) {
      return new Operate(factory, kept, outputs, routes, tables, combination, coalesces, timing);
    }

    public Operate writing(String topic) {
      return new Operate(
          factory, states, List.of(topic), routes, tables, combination, coalesces, timing);
    }

    public Operate routing() {
      return new Operate(factory, states, outputs, true, tables, combination, coalesces, timing);
    }

    public Operate lookingUpIn(TopicSpec table) {
      return new Operate(
          factory, states, outputs, routes, List.of(table), combination, coalesces, timing);
    }

    public Operate combining(@Nullable Combination how) {
      return new Operate(factory, states, outputs, routes, tables, how, coalesces, timing);
    }

    public Operate timed(Timing how) {
      return new Operate(factory, states, outputs, routes, tables, combination, coalesces, how);
    }

    public Operate coalescing() {
      return new Operate(factory, states, outputs, routes, tables, combination, true, timing);
    }
  }
}
