package dev.semel;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.plan.Graph;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Step;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.steps.Joiner;
import dev.semel.internal.steps.RecordFunction;
import dev.semel.internal.table.FailedRows;
import dev.semel.internal.table.FlowJoin;
import dev.semel.internal.table.ForeignKeyJoin;
import dev.semel.internal.table.GroupBy;
import dev.semel.internal.table.Groups;
import dev.semel.internal.table.KeyJoin;
import dev.semel.internal.table.ReferredRows;
import dev.semel.internal.table.Shares;
import dev.semel.internal.table.Side;
import dev.semel.internal.table.StoredRows;
import dev.semel.internal.table.TableJoin;
import dev.semel.internal.tally.Tally;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/** Adds the steps of a {@link Table}. Types are erased here; the table keeps them right. */
final class TableSteps {
  private TableSteps() {}

  /**
   * Reads a topic as a table, and returns the steps that it has added. The last has the rows.
   *
   * @param keyless whether a record without a key is a later step's to refuse
   */
  static List<Place> read(Graph graph, TopicSpec topic, boolean keyless) {
    Place records = Place.read(graph, topic, null);
    String name = "table " + topic.name();
    Place rows =
        records.keeping(
            "table", guard(name, keyless).that(Step.Fact.BEGINS_TABLE).that(Step.Fact.READS_TABLE));
    graph.rename(rows.step(), name);
    return List.of(records, rows);
  }

  static Place ofFlow(Place flow, String name) {
    flow.requireKeys("toTable");
    return flow.untimed()
        .keeping("toTable", guard(Names.check("table", name), false).that(Step.Fact.BEGINS_TABLE));
  }

  /** As {@link #read}. */
  static List<Place> shuffle(Place rows, TopicSpec through) {
    Place received = rows.shuffle(through, 0);
    Step.Operate guard = guard("shuffle " + through.name(), false).that(Step.Fact.RECEIVES_TABLE);
    return List.of(received, received.keeping("shuffle", guard));
  }

  private static Step.Operate guard(String name, boolean keyless) {
    StateSpec state = FailedRows.state(name);
    return Step.Operate.of(context -> new FailedRows(state, keyless, context))
        .keeping(List.of(state));
  }

  static Place stored(Place rows, String name) {
    StateSpec state = StoredRows.state(Names.check("state", name), rows.requireValues("stored"));
    return rows.keeping(
        "stored", keeping(context -> new StoredRows(state, context), List.of(state)));
  }

  /** Returns the steps that it has added. The last has the results. */
  static List<Place> join(
      Place left,
      Place right,
      boolean copartitioned,
      String name,
      TableJoin.Type type,
      BiFunction<@Nullable Object, @Nullable Object, @Nullable Object> function) {
    TopicSpec keys = left.requireKeys("join");
    Side leftSide = side(name, left, false);
    Side rightSide = side(name, right, true);
    if (copartitioned || keys.name().equals(right.requireKeys("join").name())) {
      TableJoin join = new TableJoin(name, type, keys, leftSide, rightSide, function);
      return List.of(
          left.joining(
              "join", right, keeping(context -> new KeyJoin(join, context), KeyJoin.states(join))));
    }
    ShuffleSpec shuffle = left.messages(name, keys, ShuffleSpec.Content.MESSAGES);
    TableJoin join = new TableJoin(name, type, shuffle.topic(), leftSide, rightSide, function);
    Place lefts = send(left, leftSide, shuffle);
    Place rights = send(right, rightSide, shuffle);
    return List.of(
        lefts,
        rights,
        Place.receiving(shuffle, lefts, rights)
            .mapping(
                "join",
                keeping(context -> new KeyJoin(join, context).ofMessages(), KeyJoin.states(join))));
  }

  /** As {@link #join}. */
  static List<Place> joinOn(
      Place left,
      Place right,
      String name,
      TableJoin.Type type,
      RecordFunction<@Nullable Object> foreignKey,
      BiFunction<@Nullable Object, @Nullable Object, @Nullable Object> function) {
    TableJoin join =
        new TableJoin(
            name,
            type,
            left.requireKeys("joinOn"),
            side(name, left, false),
            side(name, right, true),
            function);
    TopicSpec keys = right.requireKeys("joinOn");
    ShuffleSpec asks = left.messages(name, keys, ShuffleSpec.Content.MESSAGES);
    ShuffleSpec answers = left.messages(name + "-answers", keys, ShuffleSpec.Content.REPLIES);
    Place rights = send(right, join.right(), asks);
    Place referred =
        Place.receiving(asks, rights)
            .mapping(
                "joinOn",
                keeping(
                        context -> new ReferredRows(join.right(), answers, context),
                        ReferredRows.states(join.right()))
                    .sending(answers));
    return List.of(
        rights,
        referred,
        left.joining(
            "joinOn",
            Place.receiving(answers, referred),
            keeping(
                    context -> new ForeignKeyJoin(join, foreignKey, asks, context),
                    ForeignKeyJoin.states(join))
                .sending(asks)));
  }

  /** As {@link #join}. */
  static List<Place> groupBy(
      Place rows, String name, Serde<?> keys, RecordFunction<@Nullable Object> group, Tally tally) {
    TopicSpec like = Topic.of(Names.check("state", name), keys, Serdes.ByteArray()).spec();
    if (tally.obstacle() != null || tally.terms().size() > Tally.MAX_TERMS) {
      throw new SemelException(
          "The aggregate of '%s' %s."
              .formatted(
                  name,
                  requireNonNullElse(
                      tally.obstacle(), "has more than " + Tally.MAX_TERMS + " parts")));
    }
    GroupBy step =
        new GroupBy(name, rows.messages(name, like, ShuffleSpec.Content.MESSAGES), tally);
    Place shares =
        rows.mapping(
            "groupBy",
            keeping(context -> new Shares(step, group, context), List.of(step.shares()))
                .sending(step.shuffle()));
    return List.of(
        shares,
        Place.receiving(step.shuffle(), shares)
            .mapping("groupBy", keeping(context -> new Groups(step, context), step.groups())));
  }

  /**
   * Both sides are shuffled, so that the flow can wait for the table and hold up nothing that feeds
   * it.
   */
  static Place joinFlow(Place flow, Place table, String name, Joiner joiner) {
    TopicSpec keys = table.requireKeys("join");
    Side side = side(name, table, true);
    ShuffleSpec rows = flow.messages(name, keys, ShuffleSpec.Content.MESSAGES);
    Place received = Place.receiving(rows, send(table, side, rows));
    return flow.shuffle(
            new TopicSpec(name + "-flow", keys.keys(), flow.requireValues("join"), keys.utf8Keys()),
            0)
        .joining(
            "join",
            received,
            keeping(context -> new FlowJoin(side, joiner, context), List.of(FlowJoin.state(side)))
                .that(Step.Fact.AWAITS_TABLE));
  }

  private static Side side(String name, Place rows, boolean right) {
    return new Side(Names.check("state", name), right, rows.requireValues("join"));
  }

  private static Place send(Place rows, Side side, ShuffleSpec shuffle) {
    Place sender =
        rows.mapping(
            "join", Step.Operate.of(context -> side.sender(shuffle, context)).sending(shuffle));
    rows.graph().rename(sender.step(), "send rows to " + side.join());
    return sender;
  }

  private static Step.Operate keeping(
      Function<OperatorContext, Operator> factory, List<StateSpec> states) {
    return Step.Operate.of(factory).keeping(states).that(Step.Fact.NEEDS_ALL_ROWS);
  }
}
