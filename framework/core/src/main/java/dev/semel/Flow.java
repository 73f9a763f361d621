package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Step;
import dev.semel.internal.plan.TimeAccess;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.sink.SinkSpec;
import dev.semel.internal.steps.BatchMap;
import dev.semel.internal.steps.Joiner;
import dev.semel.internal.steps.LatestPerKey;
import dev.semel.internal.steps.Lookup;
import dev.semel.internal.steps.LookupView;
import dev.semel.internal.steps.RecordFunction;
import dev.semel.internal.steps.Sink;
import dev.semel.internal.steps.Stateless;
import dev.semel.state.State;
import dev.semel.window.Join;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Records on their way through a {@link Pipeline}. Each method adds a step and returns its results.
 * A flow may feed any number of steps, which then all see every record.
 *
 * <p>A result keeps the key, headers, timestamp and origin of the record that it was made from,
 * unless a step says otherwise. A tombstone reaches functions as a null value, and a null result is
 * written as a tombstone. Order holds for each source partition.
 *
 * <p>These rules hold for every function given to a step:
 *
 * <ul>
 *   <li>It runs on a worker's processing thread, and on several at once if there are several
 *       workers. It may be slow, but one call must end within {@code max.poll.interval.ms}.
 *   <li>It may run more than once for a record. Only results and {@link State} take effect exactly
 *       once, so keep nothing else that matters.
 *   <li>It may change the values that it is given. That changes neither what another step has
 *       stored nor what another branch sees, since mutable values are copied between them.
 *   <li>If it throws, all that the record did is undone, and a {@linkplain OnFailure policy}
 *       applies. With none, what came before the record is committed, and the pipeline stops with a
 *       {@link BadRecordException}.
 * </ul>
 */
public final class Flow<K, V extends @Nullable Object> {
  private final Place place;

  Flow(Place place) {
    this.place = place;
  }

  /** Replaces each value. */
  public <R extends @Nullable Object> Flow<K, R> map(Function<? super V, ? extends R> function) {
    requireNonNull(function, "function");
    return then(
        "map", context -> Stateless.map((record, value) -> function.apply(typed(value)), context));
  }

  /** Keeps the records whose value passes the test. */
  public Flow<K, V> filter(Predicate<? super V> test) {
    return split("filter", test).matching();
  }

  /** Replaces each value with any number of values. */
  public <R extends @Nullable Object> Flow<K, R> flatMap(
      Function<? super V, ? extends Iterable<? extends R>> function) {
    requireNonNull(function, "function");
    return then(
        "flatMap",
        context -> Stateless.flatMap((record, value) -> function.apply(typed(value)), context));
  }

  /** Sends each record one of two ways. The test runs once for each. */
  public Branches<K, V> branch(Predicate<? super V> test) {
    return split("branch", test);
  }

  /**
   * Returns the records of both flows. There is no order between different topics. If state is kept
   * anywhere on the flows that meet here, their topics must have the same number of partitions. If
   * they share a state, and write or place keys differently, the pipeline stops and asks for a
   * {@link #shuffle}.
   */
  public Flow<K, V> merge(Flow<K, ? extends V> other) {
    return new Flow<>(place.merge(other.place));
  }

  /** Replaces each value with its whole record, so that any step can read key, headers and more. */
  public Flow<K, Message<K, V>> messages() {
    return then("messages", context -> Stateless.map(this::message, context));
  }

  /**
   * Gives each record a new key, which decides its partition in the topics that it is written to.
   * The record stays in its task, so a step that works per key needs a {@link #shuffle} first.
   */
  public <K2> Flow<K2, V> keyBy(Function<? super V, ? extends K2> key) {
    requireNonNull(key, "key");
    return new Flow<>(
        relabel("keyBy", (record, value) -> record.withKey(key.apply(typed(value)))).rekeyed());
  }

  /** As {@link #keyBy}, by a function that also gets the present key, which may be null. */
  public <K2> Flow<K2, V> rekey(BiFunction<? super K, ? super V, ? extends K2> key) {
    requireNonNull(key, "key");
    RecordFunction<RecordContext> rekeyed =
        (record, value) ->
            record.withKey(key.apply(KeyedSteps.<K>typed(record.key()), typed(value)));
    return new Flow<>(relabel("rekey", rekeyed).rekeyed());
  }

  /**
   * Takes each record to the task for its key, exactly once, through the internal topic {@code
   * PIPELINE--NAME-shuffle}. A record without a key is a bad record. Records keep their headers and
   * times, and their order for each partition that they came from.
   *
   * <p>The topic gets as many partitions as the inputs that it is joined with, or else as those
   * that it is fed from, and keeps them until {@code semel rescale}. If only a {@link #window}
   * reads it, or only an {@link #aggregate} with {@link #latestPerKey}, and the aggregate can
   * merge, records are folded before they are sent.
   *
   * @param through the shuffle's name, and the serdes for it
   */
  public Flow<K, V> shuffle(Topic<K, V> through) {
    return new Flow<>(place.shuffle(through.spec(), 0));
  }

  /** As {@link #shuffle(Topic)}, with the number of partitions, and so of tasks after it. */
  public Flow<K, V> shuffle(Topic<K, V> through, int partitions) {
    if (partitions < 1) {
      throw new SemelException(
          "The shuffle '" + through.name() + "' needs at least one partition.");
    }
    return new Flow<>(place.shuffle(through.spec(), partitions));
  }

  /**
   * Says how values are stored by a join, a sort or an async step that follows. That is known
   * already as long as they are those of a topic or a shuffle.
   */
  public Flow<K, V> withSerde(Serde<V> values) {
    return new Flow<>(place.withValues(requireNonNull(values, "values")));
  }

  /** Replaces the headers of this name with one, or with none if the function returns null. */
  public Flow<K, V> setHeader(String name, Function<? super V, byte @Nullable []> header) {
    requireNonNull(name, "name");
    requireNonNull(header, "header");
    return new Flow<>(
        relabel(
            "setHeader",
            (record, value) ->
                record.withHeaders(replace(record, name, header.apply(typed(value))))));
  }

  /**
   * Gives each record a new timestamp, in milliseconds since 1970. With a negative one, the record
   * gets the time at which it is sent.
   */
  public Flow<K, V> setTimestamp(ToLongFunction<? super V> millis) {
    requireNonNull(millis, "millis");
    return new Flow<>(
        relabel(
            "setTimestamp",
            (record, value) -> record.withTimestamp(millis.applyAsLong(typed(value)))));
  }

  /**
   * Replaces the values of many records in one call, such as one query for all of them. A batch is
   * never empty, is in order, and holds what reaches this step from at most one poll of one
   * partition, or all that {@link #latestPerKey} lets go. Batches start small, and stay so while
   * the later steps are slow. The handler returns one result for each record, in the same order.
   *
   * <p>If it throws, the records are given to it again one at a time, to find the bad one. Records
   * that go around this step on another branch may overtake those that wait for it.
   */
  @SuppressWarnings("unchecked") // The list holds what message() made.
  public <R extends @Nullable Object> Flow<K, R> mapBatch(
      Function<? super List<Message<K, V>>, ? extends List<? extends R>> handler) {
    requireNonNull(handler, "handler");
    Step.Operate work =
        Step.Operate.of(
                context ->
                    new BatchMap(
                        this::message,
                        batch -> handler.apply((List<Message<K, V>>) (List<?>) batch),
                        context))
            .that(Step.Fact.RELEASES);
    return new Flow<>(place.mapping("mapBatch", work).batched(true));
  }

  /**
   * Replaces each value with the result of a call to another system. Many calls are in flight at
   * once, but one for each key, so results keep their key's order. Completing the future
   * acknowledges the record; any thread may do that, in any order. The function itself must not
   * block.
   *
   * <p>A record is kept as state until its call has ended, so its serde must be known, and a slow
   * call holds back neither commits nor other keys. Event time waits for it. Once too many records
   * wait, their partition pauses.
   *
   * <p>The result takes effect once, but the call may be repeated: after a crash or a rebalance,
   * and in a retry or a redrive, be it for a failure of the call or of a step after it. See {@link
   * Call#idempotencyKey}.
   */
  public <R extends @Nullable Object> Flow<K, R> mapAsync(
      Async async, Function<? super Call<K, V>, ? extends CompletionStage<? extends R>> function) {
    return new Flow<>(CallSteps.<K, V>async(place, async, requireNonNull(function, "function")));
  }

  /**
   * As {@link #mapAsync}, for code that blocks. Each call has a thread, which is virtual from Java
   * 21 on.
   */
  public <R extends @Nullable Object> Flow<K, R> mapBlocking(
      Async async, BlockingCall<K, V, ? extends R> function) {
    return new Flow<>(CallSteps.blocking(place, async, requireNonNull(function, "function")));
  }

  /**
   * As {@link #mapAsync}, with one call for many records of one partition, no two of them with the
   * same key. It gives one result for each, in the same order. If it fails, each of its records is
   * called alone, and only such a call's failure is the record's.
   */
  public <R extends @Nullable Object> Flow<K, R> mapAsyncBatch(
      Async async,
      Function<? super List<Call<K, V>>, ? extends CompletionStage<? extends List<? extends R>>>
          function) {
    return new Flow<>(CallSteps.<K, V>batch(place, async, requireNonNull(function, "function")));
  }

  /** Replaces each value, by a function that also gets the state of the record's key. */
  @SuppressWarnings("unchecked") // A State<H> makes handles of type H.
  public <H, R extends @Nullable Object> Flow<K, R> mapWithState(
      State<H> state, BiFunction<? super V, ? super H, ? extends R> function) {
    requireNonNull(function, "function");
    return new Flow<>(
        KeyedSteps.mapWithState(
            place, state, (value, handle) -> function.apply(typed(value), (H) handle)));
  }

  /**
   * Runs a processor on each record.
   *
   * @param states all that it may ask {@link Context#state} for
   */
  public <R extends @Nullable Object> Flow<K, R> process(
      Processor<K, V, R> processor, State<?>... states) {
    requireNonNull(processor, "processor");
    return new Flow<>(KeyedSteps.process(place, processor, List.of(states), "", null));
  }

  /**
   * Runs a processor on each record, and a handler for each timer that either sets through its
   * {@link Context}. Timers are state: each fires once, whatever fails.
   *
   * <p>Event timers fire in order of time, before the first record that comes once they are due.
   * Records do not come in that order, though, and a later one may be ahead of a timer that waits
   * for another partition. If that matters, put {@link #sortByTime} before this step.
   *
   * @param name the name of the state that holds the timers
   * @param states all that the two may ask {@link Context#state} for
   */
  public <R extends @Nullable Object> Flow<K, R> processWithTimers(
      String name, Processor<K, V, R> processor, TimerHandler<K, R> handler, State<?>... states) {
    requireNonNull(processor, "processor");
    requireNonNull(handler, "handler");
    return new Flow<K, R>(KeyedSteps.process(place, processor, List.of(states), name, handler))
        .named("process " + name);
  }

  /**
   * Folds each key's values in windows of event time, and passes on each window's result as it
   * closes.
   *
   * @param name the name of the state that holds the open windows
   */
  public <R extends @Nullable Object> Flow<K, Windowed<K, R>> window(
      String name, Windows windows, Aggregate<? super V, R> aggregate) {
    return new Flow<K, Windowed<K, R>>(KeyedSteps.window(place, name, windows, aggregate.fold()))
        .named("window " + name);
  }

  /**
   * Makes a result of each pair of records that meet. Both flows need event time, but for {@link
   * Join#ever} and {@link Join#first}. One that comes straight from a topic must be partitioned as
   * Kafka's Java producer does it, and like any other such topic; if it is not, the pipeline stops
   * and asks for a {@link #shuffle}.
   */
  public <O extends @Nullable Object, R extends @Nullable Object> Flow<K, R> join(
      Flow<K, O> other, Join join, BiFunction<? super V, ? super O, ? extends R> function) {
    return joining(other, join, this.<O>joiner(function, false));
  }

  /** As {@link #join}, and a record of this flow that meets none gets a result too, with null. */
  public <O extends @Nullable Object, R extends @Nullable Object> Flow<K, R> leftJoin(
      Flow<K, O> other,
      Join join,
      BiFunction<? super V, ? super @Nullable O, ? extends R> function) {
    return joining(other, join, this.<O>joiner(function, true));
  }

  /**
   * As {@link #join}, and a record of either flow that meets none gets a result too, with null.
   * Only for {@link Join#within}.
   */
  public <O extends @Nullable Object, R extends @Nullable Object> Flow<K, R> outerJoin(
      Flow<K, O> other,
      Join join,
      BiFunction<? super @Nullable V, ? super @Nullable O, ? extends R> function) {
    return joining(other, join, new Joiner(this.<O>joiner(function, true).function(), true, true));
  }

  /**
   * Joins each record to the row that its key has in a table when the record comes, and drops those
   * that have none. Both are shuffled, so this may follow {@link #keyBy}. After a start, and while
   * a topic that feeds the table has a backlog, a record waits until the table has all that was
   * written before it.
   *
   * @param name the name of the state that holds the rows, and of the shuffles
   */
  public <T, R extends @Nullable Object> Flow<K, R> join(
      String name, Table<K, T> table, BiFunction<? super V, ? super T, ? extends R> function) {
    return joining(name, table, this.<T>joiner(function, false));
  }

  /**
   * As {@link #join(String, Table, BiFunction)}, and a record without a row gets a result too, with
   * null.
   */
  public <T, R extends @Nullable Object> Flow<K, R> leftJoin(
      String name,
      Table<K, T> table,
      BiFunction<? super V, ? super @Nullable T, ? extends R> function) {
    return joining(name, table, this.<T>joiner(function, true));
  }

  /**
   * Returns a table in which the latest record of each key is its row, and a tombstone deletes
   * that.
   *
   * @param name the name of the state that keeps a redrive from bringing back an older row
   */
  public Table<K, V> toTable(String name) {
    return new Table<K, V>(List.of(TableSteps.ofFlow(place, name))).named("table " + name);
  }

  /**
   * Joins each record to a row of a small table, and drops those that have none. The table is a
   * topic's latest value for each key, which every instance holds whole on its heap, so this needs
   * neither a shuffle nor event time. A row that is mutable is decoded for each record.
   *
   * <p>A record sees every row that was written before the record was, and may see later ones. For
   * a table whose history matters, use {@link Join#asOf}.
   *
   * @param key returns the row's key, or null for none
   */
  public <K2, T, R extends @Nullable Object> Flow<K, R> lookup(
      Topic<K2, T> table,
      Function<? super V, ? extends @Nullable K2> key,
      BiFunction<? super V, ? super T, ? extends R> function) {
    return lookingUp(table, key, this.<T>joiner(function, false));
  }

  /** As {@link #lookup}, and a record without a row gets a result too, with null. */
  public <K2, T, R extends @Nullable Object> Flow<K, R> leftLookup(
      Topic<K2, T> table,
      Function<? super V, ? extends @Nullable K2> key,
      BiFunction<? super V, ? super @Nullable T, ? extends R> function) {
    return lookingUp(table, key, this.<T>joiner(function, true));
  }

  /**
   * Replaces each value, by a function that sees the whole of such a table as {@link #lookup(Topic,
   * Function, BiFunction)} uses. It may get any number of rows, or go through all of them, in no
   * fixed order. It cannot change the table, and may see rows change while it runs.
   */
  @SuppressWarnings("unchecked") // The view decodes with the topic's serdes.
  public <K2, T, R extends @Nullable Object> Flow<K, R> lookup(
      Topic<K2, T> table, BiFunction<? super V, ? super Map<K2, T>, ? extends R> function) {
    requireNonNull(function, "function");
    Step.Operate work =
        Step.Operate.of(
            context -> {
              Map<K2, T> rows =
                  (Map<K2, T>) Collections.unmodifiableMap(new LookupView(table.spec(), context));
              return Stateless.map((record, value) -> function.apply(typed(value), rows), context);
            });
    return new Flow<>(
        place.mapping("lookup", work.lookingUpIn(table.spec()).that(Step.Fact.LISTS_ROWS)));
  }

  /**
   * Drops a record if one with the same key and id has passed less than a period from it. That goes
   * by event time if the flow has it, and by the wall clock otherwise. An id is kept for one period
   * of the wall clock, or two of event time.
   *
   * @param name the name of the state that holds the ids
   * @param id a record for which it returns null is a bad record
   */
  public Flow<K, V> deduplicate(String name, Function<? super V, String> id, Duration period) {
    requireNonNull(id, "id");
    return new Flow<K, V>(
            KeyedSteps.deduplicate(place, name, value -> id.apply(typed(value)), period))
        .named("deduplicate " + name);
  }

  /**
   * Holds records until the watermark has passed them, and passes them on in order of event time,
   * before any timer of the same time. Those of one time keep the order in which they came.
   *
   * @param name the name of the state that holds them
   */
  public Flow<K, V> sortByTime(String name) {
    return new Flow<K, V>(KeyedSteps.sortByTime(place, name)).named("sort " + name);
  }

  /**
   * Folds each key's values, and passes on the result so far after every record. Follow it with
   * {@link #latestPerKey} if only the newest result matters.
   *
   * @param name the name of the {@link State} that holds the results
   */
  public <R extends @Nullable Object> Flow<K, R> aggregate(
      String name, Aggregate<? super V, R> aggregate) {
    return new Flow<K, R>(KeyedSteps.aggregate(place, name, aggregate.fold()))
        .named("aggregate " + name);
  }

  /**
   * Thins out updates: of the records that a key has within one commit, only the last goes on. A
   * key's final record always does; which earlier ones do depends on when commits happen. Records
   * without a key all pass. It thins less while records fail, or wait for calls in its stage. The
   * flow has no event time after this step.
   */
  public Flow<K, V> latestPerKey() {
    place.requireKeys("latestPerKey");
    // What it holds until a commit may be behind the watermark by then.
    return new Flow<>(
        place
            .keeping(
                "latestPerKey",
                Step.Operate.of(LatestPerKey::new)
                    .that(Step.Fact.COALESCES)
                    .that(Step.Fact.RELEASES))
            .untimed());
  }

  /**
   * Writes the records to a topic, which is created if it is missing. A record that is older than
   * half of the topic's retention is dated at its sending, so that readers find it. Its own time
   * goes in the header {@code semel.original-timestamp}, which any pipeline that reads it goes by.
   */
  public Output write(Topic<K, ? super V> topic) {
    return write(topic.spec(), UnaryOperator.identity());
  }

  /**
   * Writes the records to a table of a database, exactly once. Each becomes a row in the internal
   * topic {@code PIPELINE--SINK-outbox}, within the pipeline's transaction. A stage of its own then
   * writes those rows, so a database that is slow or away holds up no other step.
   */
  public Output write(DatabaseSink<? super K, ? super V> sink) {
    return write(specOf(sink));
  }

  Output write(SinkSpec sink) {
    return new Output(new Flow<>(place.writing(sink)));
  }

  static SinkSpec specOf(DatabaseSink<?, ?> sink) {
    if (sink.description() instanceof SinkSpec spec) {
      return spec;
    }
    throw new SemelException(
        "Only Semel's own modules, such as semel-postgres, can make a DatabaseSink.");
  }

  Output write(TopicSpec spec, UnaryOperator<Step.Operate> facts) {
    Step.Operate work =
        facts.apply(
            Step.Operate.of(context -> new Sink(value -> spec, context)).writing(spec.name()));
    return new Output(new Flow<>(place.mapping("write", work))).named("write " + spec.name());
  }

  /**
   * Writes each record to the topic that the function picks. A missing topic is created when its
   * first record comes, so do not let the input choose among unbounded names.
   */
  public Output route(Function<? super V, ? extends Topic<K, ? super V>> topic) {
    requireNonNull(topic, "topic");
    Step.Operate work =
        Step.Operate.of(
            context ->
                new Sink(
                    value ->
                        requireNonNull(topic.apply(typed(value)), "No topic was chosen").spec(),
                    context));
    return new Output(new Flow<>(place.mapping("route", work.that(Step.Fact.ROUTES))));
  }

  /**
   * Names the step that made this flow, for errors. Without a name, a step goes by its kind and the
   * line of code that added it. Nothing stored depends on either.
   */
  public Flow<K, V> named(String name) {
    requireNonNull(name, "name");
    place.graph().rename(lastStep("be named '" + name + "'"), name);
    return this;
  }

  /**
   * Adds a policy for the step that made this flow. Its policies are tried in order, and before the
   * pipeline's.
   */
  public Flow<K, V> onFailure(OnFailure policy) {
    place.graph().addRule(lastStep("have a policy"), policy.rule());
    return this;
  }

  private int lastStep(String purpose) {
    if (place.exits().size() > 1) {
      throw new SemelException("A merge is not a step, and cannot " + purpose + ".");
    }
    return place.exits().get(0).step();
  }

  /**
   * Names the stage that this flow belongs to, and so its changelog topic and stores. A stage goes
   * by the first of its shuffles, or else of its input topics, in alphabetical order otherwise.
   * Give it that name when you merge in a topic or add a shuffle that would change it.
   */
  public Flow<K, V> inStage(String name) {
    place.graph().nameStage(place.exits().get(0).step(), Names.check("stage", name));
    return this;
  }

  private Branches<K, V> split(String kind, Predicate<? super V> test) {
    requireNonNull(test, "test");
    Place matching =
        place.keeping(
            kind,
            Step.Operate.of(
                context -> Stateless.branch(value -> test.test(typed(value)), context)));
    return new Branches<>(new Flow<>(matching), new Flow<>(matching.secondExit()));
  }

  private <R extends @Nullable Object> Flow<K, R> then(
      String kind, Function<OperatorContext, Operator> factory) {
    return new Flow<>(place.mapping(kind, Step.Operate.of(factory)));
  }

  private Place relabel(String kind, RecordFunction<RecordContext> function) {
    return place.keeping(kind, Step.Operate.of(context -> Stateless.relabel(function, context)));
  }

  private <O extends @Nullable Object, R extends @Nullable Object> Flow<K, R> joining(
      Flow<K, O> other, Join join, Joiner joiner) {
    return new Flow<K, R>(KeyedSteps.join(place, other.place, join, joiner))
        .named("join " + TimeAccess.get().join(join).name());
  }

  private <R extends @Nullable Object> Flow<K, R> joining(
      String name, Table<K, ?> table, Joiner joiner) {
    return new Flow<K, R>(TableSteps.joinFlow(place, table.place(), name, joiner))
        .named("join " + name);
  }

  private <R extends @Nullable Object> Flow<K, R> lookingUp(
      Topic<?, ?> table, Function<? super V, ?> key, Joiner joiner) {
    requireNonNull(key, "key");
    TopicSpec spec = table.spec();
    return new Flow<>(
        place.mapping(
            "lookup",
            Step.Operate.of(
                    context -> new Lookup(spec, value -> key.apply(typed(value)), joiner, context))
                .lookingUpIn(spec)));
  }

  private <O> Joiner joiner(BiFunction<? super V, ? super O, ?> function, boolean left) {
    requireNonNull(function, "function");
    return new Joiner(
        (own, other) -> function.apply(typed(own), KeyedSteps.<O>typed(other)), left, false);
  }

  private Message<K, V> message(RecordContext record, @Nullable Object value) {
    return new Message<>(record, typed(value));
  }

  private V typed(@Nullable Object value) {
    return KeyedSteps.typed(value);
  }

  private static Header[] replace(RecordContext record, String name, byte @Nullable [] header) {
    RecordHeaders headers = new RecordHeaders(record.headers());
    headers.remove(name);
    return (header == null ? headers : headers.add(name, header)).toArray();
  }
}
