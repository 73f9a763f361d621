package dev.semel.internal.plan;

import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.time.EventTimeSpec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Steps that run together, each task on one partition number of all the stage's inputs. */
public final class Stage {
  private final String name;
  private final List<Step> steps;
  private final List<String> inputs;
  private final List<StateSpec> states;
  private final boolean waits;

  /** {@code retries} says whether a policy may have its records wait. */
  Stage(String name, List<Step> steps, boolean retries) {
    this.name = name;
    this.steps = List.copyOf(steps);
    this.inputs = work(Step.Entry.class).map(entry -> entry.topic().name()).sorted().toList();
    List<StateSpec> kept =
        Stream.concat(
                work(Step.Operate.class).flatMap(work -> work.states().stream()),
                received().stream().filter(ShuffleSpec::timed).map(ShuffleSpec::upstreamWatermarks))
            .distinct()
            .toList();
    this.waits = retries || steps.stream().anyMatch(Step::calls);
    this.states =
        waits ? Stream.concat(kept.stream(), Stream.of(PendingRecords.state(name))).toList() : kept;
  }

  /** Returns whether its tasks have a {@link PendingRecords}. */
  public boolean waits() {
    return waits;
  }

  public String name() {
    return name;
  }

  /** Returns them in rising order of id, so each comes after its inputs. */
  public List<Step> steps() {
    return steps;
  }

  /** Returns the topics that the stage reads, shuffles included, sorted. */
  public List<String> inputs() {
    return inputs;
  }

  public List<String> timedInputs() {
    return work(Step.Entry.class)
        .filter(Step.Entry::timed)
        .map(entry -> entry.topic().name())
        .toList();
  }

  /** Returns the inputs that are not shuffles. */
  public List<String> sources() {
    return work(Step.Read.class).map(read -> read.topic().name()).sorted().toList();
  }

  /** Returns the sources that have event time. */
  public Map<String, EventTimeSpec> eventTimes() {
    Map<String, EventTimeSpec> times = new TreeMap<>();
    for (Step.Read read : work(Step.Read.class).toList()) {
      if (read.time() != null) {
        times.put(read.topic().name(), read.time());
      }
    }
    return times;
  }

  public List<ShuffleSpec> received() {
    return work(Step.Receive.class).map(Step.Receive::shuffle).toList();
  }

  public List<ShuffleSpec> sent() {
    return Stream.concat(
            work(Step.Send.class).map(Step.Send::shuffle),
            work(Step.Operate.class).flatMap(work -> Stream.ofNullable(work.messages())))
        .toList();
  }

  /** Returns the topics that the stage is known to write, but for shuffles. */
  public List<String> outputs() {
    return Stream.concat(
            work(Step.Operate.class).flatMap(work -> work.outputs().stream()),
            eventTimes().values().stream().flatMap(time -> Stream.ofNullable(time.setAside())))
        .distinct()
        .toList();
  }

  public boolean mayWrite(String topic) {
    return outputs().contains(topic) || steps.stream().anyMatch(step -> step.has(Step.Fact.ROUTES));
  }

  public List<TopicSpec> tables() {
    return work(Step.Operate.class).flatMap(work -> work.tables().stream()).toList();
  }

  boolean listsRowsOf(String table) {
    return work(Step.Operate.class)
        .filter(work -> work.facts().contains(Step.Fact.LISTS_ROWS))
        .anyMatch(work -> work.tables().stream().anyMatch(topic -> topic.name().equals(table)));
  }

  /** Returns a topic whose keys are those of its states. */
  public TopicSpec keys() {
    return work(Step.Entry.class).findFirst().orElseThrow().topic();
  }

  public List<StateSpec> states() {
    return states;
  }

  public boolean stateful() {
    return !states.isEmpty();
  }

  private <T> Stream<T> work(Class<T> kind) {
    return steps.stream().map(Step::work).filter(kind::isInstance).map(kind::cast);
  }
}
