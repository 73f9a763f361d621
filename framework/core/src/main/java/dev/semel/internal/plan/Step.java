package dev.semel.internal.plan;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.TwoInputOperator;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.shuffle.Combination;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.time.EventTimeSpec;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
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

  boolean has(Fact fact) {
    return work instanceof Operate operate && operate.facts().contains(fact);
  }

  /** Returns whether it passes on what its state makes of records, and not those themselves. */
  boolean makesResults() {
    return kinds()
        .anyMatch(
            kind ->
                kind.keys() != StateKind.Keys.NONE
                    && kind != StateKind.BuiltIn.JOINED_ROWS
                    && kind != StateKind.BuiltIn.DEDUPLICATION
                    && kind != StateKind.StoredTable.ROWS);
  }

  boolean joinsFlows() {
    return kinds().anyMatch(StateKind.Join.class::isInstance);
  }

  boolean calls() {
    return kinds().anyMatch(kind -> kind == StateKind.BuiltIn.CALLS);
  }

  private Stream<StateKind> kinds() {
    return work instanceof Operate operate
        ? operate.states().stream().map(StateSpec::kind)
        : Stream.empty();
  }

  /** Returns the steps that feed it, through a shuffle too. */
  public List<Integer> after() {
    return work instanceof Receive receive
        ? receive.senders()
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

  /**
   * Reads a shuffle. It has no inputs in the graph, which is what cuts a pipeline into stages.
   *
   * @param senders the earlier steps that write it
   */
  public record Receive(ShuffleSpec shuffle, List<Integer> senders) implements Entry {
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
   * @param tables the topics that it looks rows up in
   * @param combination how its work can be begun before a shuffle, if it can
   * @param messages the shuffle that it writes messages to, if any
   */
  public record Operate(
      Function<OperatorContext, Operator> factory,
      List<StateSpec> states,
      List<String> outputs,
      List<TopicSpec> tables,
      @Nullable Combination combination,
      Set<Fact> facts,
      Timing timing,
      @Nullable ShuffleSpec messages)
      implements Work {
    /** Marks the flow that a {@link TwoInputOperator} gets as its right input. */
    public static final Operate RIGHT_INPUT = of(OperatorContext::next).that(Fact.IS_RIGHT_INPUT);

    public static Operate of(Function<OperatorContext, Operator> factory) {
      return new Operate(
          factory, List.of(), List.of(), List.of(), null, Set.of(), Timing.NONE, null);
    }

    public Operate keeping(List<StateSpec> kept) {
      return new Operate(factory, kept, outputs, tables, combination, facts, timing, messages);
    }

    public Operate writing(String topic) {
      return new Operate(
          factory, states, List.of(topic), tables, combination, facts, timing, messages);
    }

    public Operate lookingUpIn(TopicSpec table) {
      return new Operate(
          factory, states, outputs, List.of(table), combination, facts, timing, messages);
    }

    public Operate combining(@Nullable Combination how) {
      return new Operate(factory, states, outputs, tables, how, facts, timing, messages);
    }

    public Operate timed(Timing how) {
      return new Operate(factory, states, outputs, tables, combination, facts, how, messages);
    }

    public Operate sending(ShuffleSpec shuffle) {
      return new Operate(factory, states, outputs, tables, combination, facts, timing, shuffle);
    }

    public Operate that(Fact fact) {
      Set<Fact> more = EnumSet.of(fact);
      more.addAll(facts);
      return new Operate(factory, states, outputs, tables, combination, more, timing, messages);
    }
  }

  /** What the plan and the chain must know of an operator, apart from its {@link Timing}. */
  public enum Fact {
    /** It picks topics to write as it runs. */
    ROUTES,
    /** It passes on only a key's latest record of each epoch. */
    COALESCES,
    /** One call to it may pass on any number of records that it has held or stored. */
    RELEASES,
    /** It passes its records, as they are, to the right input of the next step. */
    IS_RIGHT_INPUT,
    /** It may go through the rows of its lookup table, and so needs their keys. */
    LISTS_ROWS,
    /** Its records are the rows of a new table. */
    BEGINS_TABLE,
    /** That table is the whole of the topic that feeds the step. */
    READS_TABLE,
    /** Its records are the changes of a table, which have come through a shuffle in their order. */
    RECEIVES_TABLE,
    /** What it writes is a table, whose topic is best compacted. */
    WRITES_TABLE,
    /** Its state is right only if it has had every row of the tables that feed it. */
    NEEDS_ALL_ROWS,
    /** It joins the flow of one shuffle to the table of another, which is its right input. */
    AWAITS_TABLE
  }
}
