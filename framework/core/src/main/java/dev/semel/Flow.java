package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.BatchMap;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.LatestPerKey;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.ProcessStep;
import dev.semel.internal.operator.Sink;
import dev.semel.internal.operator.StatefulMap;
import dev.semel.internal.operator.Stateless;
import dev.semel.internal.operator.TopicSpec;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.plan.Graph;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Step;
import dev.semel.internal.state.StateAccess;
import dev.semel.internal.state.StateSpec;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Records on their way through a {@link Pipeline}. Each method adds a step and returns its results.
 * A flow may feed any number of steps, which then all see every record, and the same objects.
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
 *   <li>If it throws, what came before the record is committed, nothing of the record is, and the
 *       pipeline stops with a {@link BadRecordException}.
 * </ul>
 */
public final class Flow<K, V> {
  private final Graph graph;
  private final List<Step.Exit> exits;

  /** Whether keys may differ from those that the records were partitioned by. */
  private final boolean rekeyed;

  Flow(Graph graph, List<Step.Exit> exits, boolean rekeyed) {
    this.graph = graph;
    this.exits = exits;
    this.rekeyed = rekeyed;
  }

  /** Replaces each value. */
  public <R> Flow<K, R> map(Function<? super V, ? extends R> function) {
    requireNonNull(function, "function");
    return then(
        "map", wiring -> Stateless.map((item, value) -> function.apply(typed(value)), wiring));
  }

  /** Keeps the records whose value passes the test. */
  public Flow<K, V> filter(Predicate<? super V> test) {
    return split("filter", test).matching();
  }

  /** Replaces each value with any number of values. */
  public <R> Flow<K, R> flatMap(Function<? super V, ? extends Iterable<? extends R>> function) {
    requireNonNull(function, "function");
    return then(
        "flatMap",
        wiring -> Stateless.flatMap((item, value) -> function.apply(typed(value)), wiring));
  }

  /** Sends each record one of two ways. The test runs once for each. */
  public Branches<K, V> branch(Predicate<? super V> test) {
    return split("branch", test);
  }

  /**
   * Returns the records of both flows. There is no order between different topics. If state is kept
   * anywhere on the flows that meet here, their topics must have the same number of partitions, and
   * must serialize and partition keys alike.
   */
  public Flow<K, V> merge(Flow<K, ? extends V> other) {
    if (other.graph != graph) {
      throw new SemelException("Flows of two different pipelines cannot be merged.");
    }
    List<Step.Exit> both = new ArrayList<>(exits);
    both.addAll(other.exits);
    return new Flow<>(graph, both, rekeyed || other.rekeyed);
  }

  /** Replaces each value with its whole record, so that any step can read key, headers and more. */
  public Flow<K, Message<K, V>> messages() {
    return then("messages", wiring -> Stateless.map(this::message, wiring));
  }

  /**
   * Gives each record a new key, which decides its partition in the topics that it is written to.
   * The record stays in its task, so no step after this one can use state.
   */
  public <K2> Flow<K2, V> keyBy(Function<? super V, ? extends K2> key) {
    requireNonNull(key, "key");
    int step =
        add(
            "keyBy",
            wiring ->
                Stateless.relabel((item, value) -> item.withKey(key.apply(typed(value))), wiring));
    return new Flow<>(graph, List.of(new Step.Exit(step, 0)), true);
  }

  /** Replaces the headers of this name with one, or with none if the function returns null. */
  public Flow<K, V> setHeader(String name, Function<? super V, byte @Nullable []> header) {
    requireNonNull(name, "name");
    requireNonNull(header, "header");
    return then(
        "setHeader",
        wiring ->
            Stateless.relabel(
                (item, value) -> item.withHeaders(replace(item, name, header.apply(typed(value)))),
                wiring));
  }

  /**
   * Gives each record a new timestamp, in milliseconds since 1970. With a negative one, the record
   * gets the time at which it is sent.
   */
  public Flow<K, V> setTimestamp(ToLongFunction<? super V> millis) {
    requireNonNull(millis, "millis");
    return then(
        "setTimestamp",
        wiring ->
            Stateless.relabel(
                (item, value) -> item.withTimestamp(millis.applyAsLong(typed(value))), wiring));
  }

  /**
   * Replaces the values of many records in one call, such as one query for all of them. A batch is
   * never empty, is in order, and holds what reaches this step from at most one poll of one
   * partition, or all that {@link #latestPerKey} lets go. Batches start small, and stay so while
   * the later steps are slow. The handler returns one result for each record, in the same order.
   *
   * <p>If it throws, the records are given to it again one at a time, to find the bad one. Records
   * that go around this step on another branch may overtake those that wait for it. A value waits
   * as the object that it is, so do not pass on one that an earlier step goes on changing, such as
   * a mutable aggregate.
   */
  @SuppressWarnings("unchecked") // The list holds what message() made.
  public <R> Flow<K, R> mapBatch(
      Function<? super List<Message<K, V>>, ? extends List<? extends R>> handler) {
    requireNonNull(handler, "handler");
    return then(
        "mapBatch",
        wiring ->
            new BatchMap(
                this::message,
                batch -> handler.apply((List<Message<K, V>>) (List<?>) batch),
                wiring));
  }

  /** Replaces each value, by a function that also gets the state of the record's key. */
  @SuppressWarnings("unchecked") // A State<H> makes handles of type H.
  public <H, R> Flow<K, R> mapWithState(
      State<H> state, BiFunction<? super V, ? super H, ? extends R> function) {
    requireNonNull(function, "function");
    return withState(
        "mapWithState",
        List.of(state),
        wiring -> {
          H handle = (H) StateAccess.get().handle(state, wiring.state());
          return new StatefulMap((item, value) -> function.apply(typed(value), handle), wiring);
        });
  }

  /**
   * Runs a processor on each record.
   *
   * @param states all that it may ask {@link Context#state} for
   */
  public <R> Flow<K, R> process(Processor<K, V, R> processor, State<?>... states) {
    requireNonNull(processor, "processor");
    List<State<?>> declared = List.of(states);
    return withState(
        "process",
        declared,
        wiring ->
            new ProcessStep(
                step -> bind(processor, declared, step, wiring), !declared.isEmpty(), wiring));
  }

  /**
   * Folds each key's values, and passes on the result so far after every record. Follow it with
   * {@link #latestPerKey} if only the newest result matters.
   *
   * @param name the name of the {@link State} that holds the results
   */
  public <R> Flow<K, R> aggregate(String name, Aggregate<? super V, R> aggregate) {
    return this.<ValueState<R>, R>mapWithState(aggregate.state(name), aggregate::update)
        .named("aggregate " + name);
  }

  /**
   * Thins out updates: of the records that a key has within one commit, only the last goes on. A
   * key's final record always does; which earlier ones do depends on when commits happen. Records
   * without a key all pass.
   */
  public Flow<K, V> latestPerKey() {
    requireSourceKeys("latestPerKey");
    return then("latestPerKey", LatestPerKey::new);
  }

  /** Writes the records to a topic, which is created if it is missing. */
  public void write(Topic<K, ? super V> topic) {
    TopicSpec spec = topic.spec();
    graph.add(
        "write " + spec.name(),
        exits,
        new Step.Operate(
            wiring -> new Sink(value -> spec, wiring), List.of(), List.of(spec.name())));
  }

  /**
   * Writes each record to the topic that the function picks. A missing topic is created when its
   * first record comes, so do not let the input choose among unbounded names.
   */
  public void route(Function<? super V, ? extends Topic<K, ? super V>> topic) {
    requireNonNull(topic, "topic");
    add(
        "route",
        wiring ->
            new Sink(
                value -> requireNonNull(topic.apply(typed(value)), "No topic was chosen").spec(),
                wiring));
  }

  /**
   * Names the step that made this flow, for errors. Without a name, a step goes by its kind and the
   * line of code that added it. Nothing stored depends on either.
   */
  public Flow<K, V> named(String name) {
    requireNonNull(name, "name");
    if (exits.size() > 1) {
      throw new SemelException("A merge is not a step, and cannot be named '" + name + "'.");
    }
    graph.rename(exits.get(0).step(), name);
    return this;
  }

  /**
   * Names the stage that this flow belongs to, and so its changelog topic and stores. A stage goes
   * by the first of its input topics in alphabetical order otherwise. Give it that name when you
   * merge in a topic that would change it.
   */
  public Flow<K, V> inStage(String name) {
    graph.nameStage(exits.get(0).step(), Names.check("stage", name));
    return this;
  }

  private Branches<K, V> split(String kind, Predicate<? super V> test) {
    requireNonNull(test, "test");
    int step = add(kind, wiring -> Stateless.branch(value -> test.test(typed(value)), wiring));
    return new Branches<>(from(step, 0), from(step, 1));
  }

  private <R> Flow<K, R> then(String kind, Function<Wiring, Operator> factory) {
    return from(add(kind, factory), 0);
  }

  private <R> Flow<K, R> withState(
      String kind, List<State<?>> states, Function<Wiring, Operator> factory) {
    if (!states.isEmpty()) {
      requireSourceKeys(kind);
    }
    List<StateSpec> specs = states.stream().map(state -> StateAccess.get().spec(state)).toList();
    return from(
        graph.add(CallSite.of(kind), exits, new Step.Operate(factory, specs, List.of())), 0);
  }

  private int add(String kind, Function<Wiring, Operator> factory) {
    return graph.add(CallSite.of(kind), exits, new Step.Operate(factory, List.of(), List.of()));
  }

  private <R> Flow<K, R> from(int step, int exit) {
    return new Flow<>(graph, List.of(new Step.Exit(step, exit)), rekeyed);
  }

  private void requireSourceKeys(String kind) {
    if (rekeyed) {
      throw new SemelException(
          ("The step %s works per key, but follows keyBy, so one key's records may be in different"
                  + " tasks. Write them to a topic, and read that.")
              .formatted(CallSite.of(kind)));
    }
  }

  private <R> BiConsumer<Item, @Nullable Object> bind(
      Processor<K, V, R> processor, List<State<?>> states, ProcessStep step, Wiring wiring) {
    Map<State<?>, Object> handles = new HashMap<>();
    states.forEach(state -> handles.put(state, StateAccess.get().handle(state, wiring.state())));
    Context<R> context = new Context<>(step, handles);
    return (item, value) -> processor.process(message(item, value), context);
  }

  private Message<K, V> message(Item item, @Nullable Object value) {
    return new Message<>(item, typed(value));
  }

  /** Operators pass plain objects, and the signatures above keep their types right. */
  @SuppressWarnings({"unchecked", "NullAway"}) // A tombstone is passed as null, as documented.
  private V typed(@Nullable Object value) {
    return (V) value;
  }

  private static Header[] replace(Item item, String name, byte @Nullable [] header) {
    RecordHeaders headers = new RecordHeaders(item.headers());
    headers.remove(name);
    return (header == null ? headers : headers.add(name, header)).toArray();
  }
}
