package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.plan.Step;
import dev.semel.internal.sink.SinkSpec;
import dev.semel.internal.steps.RecordFunction;
import dev.semel.internal.table.TableJoin;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Rows by key, which change and go. Each method adds a step, and returns a table that follows this
 * one. Once the input is at rest, every table equals what a computation from scratch would give.
 *
 * <pre>{@code
 * record Customer(String region) {}
 * record Order(String customer, long cents) {}
 * record Placed(String region, long cents) {}
 *
 * Table<String, Customer> customers = pipeline.table(Topic.json("customers", Customer.class));
 * pipeline.table(Topic.json("orders", Order.class))
 *     .joinOn("with-customer", customers, Order::customer,
 *         (order, customer) -> new Placed(customer.region(), order.cents()))
 *     .groupBy("by-region", Serdes.String(), Placed::region, Aggregate.sum(Placed::cents))
 *     .write(Topic.json("revenue", Long.class));
 * }</pre>
 *
 * <p>The rules of a {@link Flow} hold for its functions. None of them sees a deleted row, and one
 * that returns null for a row deletes it. A function may change between versions, and then applies
 * to each row as that next changes. A join or a group passes on only a key's latest row of each
 * commit, with no headers. Tables need exactly-once processing, and have no event time.
 *
 * <p>The name of a step is that of its state, and of the shuffles that it makes.
 */
public final class Table<K, V> {
  private final Place place;

  /** Those that the last method has added, which share its name and its policies. */
  private final List<Integer> steps;

  private final boolean copartitioned;

  /** The last of the places has the rows. */
  Table(List<Place> added) {
    this(added, false);
  }

  private Table(List<Place> added, boolean copartitioned) {
    this(added.get(added.size() - 1), added.stream().map(Place::step).toList(), copartitioned);
  }

  private Table(Place place, List<Integer> steps, boolean copartitioned) {
    this.place = place;
    this.steps = steps;
    this.copartitioned = copartitioned;
  }

  /** Keeps the rows that pass the test. For any other it passes on a tombstone. */
  public Table<K, V> filter(Predicate<? super V> test) {
    requireNonNull(test, "test");
    return then(
        place.keeping(
            "filter",
            Step.Operate.of(
                context ->
                    (record, row) ->
                        context
                            .next()
                            .accept(record, row != null && test.test(typed(row)) ? row : null))));
  }

  /** Replaces each row. */
  public <R> Table<K, R> map(Function<? super V, ? extends @Nullable R> function) {
    return then(place.mapping("map", ofRows(ofRow(function))));
  }

  /** As the other, by a function that also gets the key. */
  public <R> Table<K, R> map(BiFunction<? super K, ? super V, ? extends @Nullable R> function) {
    return then(place.mapping("map", ofRows(ofKeyAndRow(function))));
  }

  /**
   * Has a row for each key that both tables have. Both are shuffled, unless they come from one
   * topic or shuffle, or both are {@link #copartitioned}.
   */
  public <O, R> Table<K, R> join(
      String name,
      Table<K, O> other,
      BiFunction<? super V, ? super O, ? extends @Nullable R> function) {
    return joining(name, other, TableJoin.Type.INNER, function);
  }

  /**
   * As {@link #join}, with a row for each key of this table. A missing row of the other is null.
   */
  public <O, R> Table<K, R> leftJoin(
      String name,
      Table<K, O> other,
      BiFunction<? super V, ? super @Nullable O, ? extends @Nullable R> function) {
    return joining(name, other, TableJoin.Type.LEFT, function);
  }

  /** As {@link #join}, with a row for each key of either table. A missing row is null. */
  public <O, R> Table<K, R> outerJoin(
      String name,
      Table<K, O> other,
      BiFunction<? super @Nullable V, ? super @Nullable O, ? extends @Nullable R> function) {
    return joining(name, other, TableJoin.Type.OUTER, function);
  }

  /**
   * Joins each row to the one of another table that it refers to, and keeps this table's keys. A
   * row that refers to none has no result. For one-to-many, call this on the table of the many.
   *
   * @param foreignKey returns a key of the other table, or null
   */
  public <F, O, R> Table<K, R> joinOn(
      String name,
      Table<F, O> other,
      Function<? super V, ? extends @Nullable F> foreignKey,
      BiFunction<? super V, ? super O, ? extends @Nullable R> function) {
    return referring(name, other, TableJoin.Type.INNER, ofRow(foreignKey), function);
  }

  /** As the other, with a foreign key that may come of the row's key. */
  public <F, O, R> Table<K, R> joinOn(
      String name,
      Table<F, O> other,
      BiFunction<? super K, ? super V, ? extends @Nullable F> foreignKey,
      BiFunction<? super V, ? super O, ? extends @Nullable R> function) {
    return referring(name, other, TableJoin.Type.INNER, ofKeyAndRow(foreignKey), function);
  }

  /** As {@link #joinOn}, and a row that refers to none is joined to null. */
  public <F, O, R> Table<K, R> leftJoinOn(
      String name,
      Table<F, O> other,
      Function<? super V, ? extends @Nullable F> foreignKey,
      BiFunction<? super V, ? super @Nullable O, ? extends @Nullable R> function) {
    return referring(name, other, TableJoin.Type.LEFT, ofRow(foreignKey), function);
  }

  /** As the other, with a foreign key that may come of the row's key. */
  public <F, O, R> Table<K, R> leftJoinOn(
      String name,
      Table<F, O> other,
      BiFunction<? super K, ? super V, ? extends @Nullable F> foreignKey,
      BiFunction<? super V, ? super @Nullable O, ? extends @Nullable R> function) {
    return referring(name, other, TableJoin.Type.LEFT, ofKeyAndRow(foreignKey), function);
  }

  /**
   * Has a row for each group that has any rows: their aggregate.
   *
   * @param keys the serde of the groups
   * @param group returns a row's group, or null for none
   * @param aggregate any that is built in, or {@linkplain Aggregate#reversible reversible}
   */
  public <G, R> Table<G, R> groupBy(
      String name,
      Serde<G> keys,
      Function<? super V, ? extends @Nullable G> group,
      Aggregate<? super V, R> aggregate) {
    return grouping(name, keys, ofRow(group), aggregate);
  }

  /** As the other, with a group that may come of the row's key. */
  public <G, R> Table<G, R> groupBy(
      String name,
      Serde<G> keys,
      BiFunction<? super K, ? super V, ? extends @Nullable G> group,
      Aggregate<? super V, R> aggregate) {
    return grouping(name, keys, ofKeyAndRow(group), aggregate);
  }

  /**
   * Stores the rows, so that {@link Running#state} can query them. It passes on neither a row that
   * is unchanged, nor a tombstone for a key that has no row.
   */
  public Table<K, V> stored(String name) {
    return this.<V>then(TableSteps.stored(place, name)).named("store " + name);
  }

  /**
   * Says how a join or {@link #stored} that follows keeps the rows. That is known already as long
   * as they are those of a topic or a shuffle.
   */
  public Table<K, V> withSerde(Serde<V> rows) {
    return new Table<>(place.withValues(requireNonNull(rows, "rows")), steps, copartitioned);
  }

  /**
   * Says that this table's topic has as many partitions as those of the tables that it is joined
   * with by key, and the same partitioner. If both sides say so, the join shuffles neither, which
   * is faster. The pipeline stops if it finds that untrue.
   */
  public Table<K, V> copartitioned() {
    return new Table<>(place, steps, true);
  }

  /**
   * Takes each row to the task for its key, as {@link Flow#shuffle(Topic)} does. That gives the
   * later steps keys that are written in one way. A join or a group makes its own shuffles.
   */
  public Table<K, V> shuffle(Topic<K, V> through) {
    return new Table<>(TableSteps.shuffle(place, through.spec()));
  }

  /** Returns the changes: each a key with its row, or a tombstone. */
  public Flow<K, V> toFlow() {
    return new Flow<>(place);
  }

  /**
   * Writes the changes to a topic, so that the last record of each key is its row. A missing topic
   * is created compacted.
   */
  public Output write(Topic<K, ? super V> topic) {
    return toFlow().write(topic.spec(), work -> work.that(Step.Fact.WRITES_TABLE));
  }

  /**
   * Keeps a table of a database equal to this one, as {@link Flow#write(DatabaseSink)} writes it.
   */
  public Output write(DatabaseSink<? super K, ? super V> sink) {
    SinkSpec spec = Flow.specOf(sink);
    if (!spec.layout().upserts()) {
      throw new SemelException(
          "The sink '%s' appends, and so cannot follow a table's updates and deletions. Use an upsert."
              .formatted(spec.name()));
    }
    return toFlow().write(spec);
  }

  /** Names the step that made this table, as {@link Flow#named} does. */
  public Table<K, V> named(String name) {
    requireNonNull(name, "name");
    place.graph().rename(place.step(), name);
    return this;
  }

  /** Adds a policy for the step that made this table, as {@link Flow#onFailure} does. */
  public Table<K, V> onFailure(OnFailure policy) {
    steps.forEach(step -> place.graph().addRule(step, policy.rule()));
    return this;
  }

  /** Names the stage that this table belongs to, as {@link Flow#inStage} does. */
  public Table<K, V> inStage(String name) {
    toFlow().inStage(name);
    return this;
  }

  Place place() {
    return place;
  }

  private <R> Table<K, R> then(Place next) {
    return new Table<>(List.of(next), copartitioned);
  }

  private <R> Table<K, R> joining(
      String name, Table<K, ?> other, TableJoin.Type type, BiFunction<?, ?, ?> function) {
    boolean alike = copartitioned && other.copartitioned;
    return new Table<K, R>(
            TableSteps.join(place, other.place, alike, name, type, erased(function)), alike)
        .named("join " + name);
  }

  private <R> Table<K, R> referring(
      String name,
      Table<?, ?> other,
      TableJoin.Type type,
      RecordFunction<@Nullable Object> foreignKey,
      BiFunction<?, ?, ?> function) {
    List<Place> added =
        TableSteps.joinOn(place, other.place, name, type, foreignKey, erased(function));
    place.graph().rename(added.get(1).step(), "answer " + name);
    return new Table<K, R>(added, copartitioned).named("join " + name);
  }

  private <G, R> Table<G, R> grouping(
      String name,
      Serde<G> keys,
      RecordFunction<@Nullable Object> group,
      Aggregate<?, R> aggregate) {
    List<Place> added = TableSteps.groupBy(place, name, keys, group, aggregate.tally());
    place.graph().rename(added.get(0).step(), "group " + name);
    return new Table<G, R>(added, false).named("aggregate " + name);
  }

  private static Step.Operate ofRows(RecordFunction<@Nullable Object> function) {
    return Step.Operate.of(
        context ->
            (record, row) ->
                context.next().accept(record, row == null ? null : function.apply(record, row)));
  }

  private RecordFunction<@Nullable Object> ofRow(Function<? super V, ?> function) {
    requireNonNull(function, "function");
    return (record, row) -> function.apply(typed(row));
  }

  private RecordFunction<@Nullable Object> ofKeyAndRow(
      BiFunction<? super K, ? super V, ?> function) {
    requireNonNull(function, "function");
    return (record, row) -> function.apply(KeyedSteps.<K>typed(record.key()), typed(row));
  }

  @SuppressWarnings("unchecked") // It gets only the rows of its own two tables.
  private static BiFunction<@Nullable Object, @Nullable Object, @Nullable Object> erased(
      BiFunction<?, ?, ?> function) {
    return (BiFunction<@Nullable Object, @Nullable Object, @Nullable Object>)
        requireNonNull(function, "function");
  }

  private V typed(@Nullable Object row) {
    return KeyedSteps.typed(row);
  }
}
