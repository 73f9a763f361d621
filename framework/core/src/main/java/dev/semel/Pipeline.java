package dev.semel;

import dev.semel.internal.plan.Graph;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.plan.TimeAccess;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.Migration;
import dev.semel.window.EventTime;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Describes a job: what it reads, its steps, and what it writes. It runs nothing; {@link
 * Semel#start} does. Describe it from one thread.
 *
 * <pre>{@code
 * var clicks = Pipeline.named("clicks-per-user");
 * clicks.read(Topic.json("clicks", Click.class))
 *     .aggregate("clicks", Aggregate.count())
 *     .write(Topic.json("click-counts", Long.class));
 * }</pre>
 */
public final class Pipeline {
  static {
    PlanAccess.install(
        new PlanAccess() {
          @Override
          public Plan plan(Object pipeline) {
            return ((Pipeline) pipeline).plan();
          }

          @Override
          public TopicSpec spec(Object topic) {
            return ((Topic<?, ?>) topic).spec();
          }
        });
  }

  private final String name;
  private final Graph graph;

  private Pipeline(String name) {
    this.name = Names.checkPipeline(name);
    this.graph = new Graph(name);
  }

  /**
   * Starts an empty pipeline. The name is its consumer group and the prefix of its internal topics:
   * instances with the same name share the work, and pipelines with different names read the same
   * topics independently. It is 1 to 100 ASCII letters, digits, {@code .}, {@code _} and {@code -},
   * with no {@code -} at its end or beside another.
   */
  public static Pipeline named(String name) {
    return new Pipeline(name);
  }

  /** Returns the pipeline's name. */
  public String name() {
    return name;
  }

  /**
   * Returns the committed records of a topic, which must exist when the pipeline starts. Call it
   * once for each input, and {@linkplain Flow#merge merge} the flows that belong together.
   */
  public <K, V extends @Nullable Object> Flow<K, V> read(Topic<K, V> topic) {
    return new Flow<>(Place.read(graph, topic.spec(), null));
  }

  /** As {@link #read(Topic)}, with the event time that windows, joins and event timers need. */
  public <K, V extends @Nullable Object> Flow<K, V> read(
      Topic<K, V> topic, EventTime<? super V> time) {
    Objects.requireNonNull(time, "time");
    return new Flow<>(Place.read(graph, topic.spec(), TimeAccess.get().eventTime(time)));
  }

  /**
   * Returns a topic as a table: the latest record of each key is its row, and a tombstone deletes
   * that. The first start reads the whole topic, whatever {@code auto.offset.reset} says. A record
   * without a key is a bad record.
   */
  public <K, V> Table<K, V> table(Topic<K, V> topic) {
    return new Table<>(TableSteps.read(graph, topic.spec(), false));
  }

  /**
   * Adds a policy for failures in any step. The first that applies holds; with none, the pipeline
   * stops. One that could never apply, as it follows a wider one, is refused.
   */
  public Pipeline onFailure(OnFailure policy) {
    graph.addRule(policy.rule());
    return this;
  }

  /**
   * Stops the pipeline in place of writing a dead letter, once a task has had {@code burst} more of
   * them than {@code share} of its records. That keeps a bad deploy from draining a topic. Good
   * records work the excess off, and a restart does not.
   *
   * @param share from 0 to 1
   */
  public Pipeline maxDeadLetters(double share, int burst) {
    if (!(share >= 0 && share <= 1) || burst < 1) {
      throw new SemelException(
          "The share of dead letters must be from 0 to 1, and their burst at least 1.");
    }
    graph.limitDeadLetters(share, burst);
    return this;
  }

  /**
   * Declares that a state, a window, a join or any other step with a name has a new one. Without
   * this, a start that would leave the old one's data behind is refused. It does nothing where the
   * old name is not stored, so it can stay in the code.
   */
  public Pipeline renameState(String from, String to) {
    graph.declare(upgrades -> upgrades.renaming(from, to));
    return this;
  }

  /** Declares that a state has left the pipeline, and has its data deleted in the background. */
  public Pipeline dropState(String name) {
    graph.declare(upgrades -> upgrades.dropping(name));
    return this;
  }

  /**
   * Declares that a state's values have a new type. A state starts at version 1, and is at the one
   * after the highest that it has a migration from. Values are migrated as they are read, so keep a
   * migration for each earlier version.
   *
   * @param serde what the values were stored with in that version
   * @param function makes a value of today's type; of a map or a list, one entry's. If it throws,
   *     the pipeline stops
   */
  public <T> Pipeline migrateState(
      String name, int fromVersion, Serde<T> serde, Function<? super T, ?> function) {
    Objects.requireNonNull(function, "function");
    Migration migration =
        new Migration(
            Objects.requireNonNull(serde, "serde"),
            old -> function.apply(KeyedSteps.<T>typed(old)));
    graph.declare(upgrades -> upgrades.migrating(name, fromVersion, migration));
    return this;
  }

  Graph graph() {
    return graph;
  }

  Plan plan() {
    return graph.plan();
  }
}
