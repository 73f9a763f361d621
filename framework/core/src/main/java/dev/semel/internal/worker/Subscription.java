package dev.semel.internal.worker;

import dev.semel.internal.assignment.Standbys;
import dev.semel.internal.assignment.SubscriptionData;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.restore.StoreRegistry;
import dev.semel.internal.settings.Identity;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker's dealings with the assignor over tasks that it does not run. Poll thread only. */
final class Subscription {
  private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

  private final InstanceContext context;
  private final StoreRegistry stores;
  private final Identity worker;
  private Set<TaskId> promised = Set.of();
  private Set<TaskId> awaited = Set.of();

  Subscription(InstanceContext context, Identity worker) {
    this.context = context;
    this.stores = context.stores();
    this.worker = worker;
  }

  SubscriptionData subscription() {
    Set<TaskId> stored = stores.stored();
    List<SubscriptionData.StageInputs> stages = new ArrayList<>();
    for (Stage stage : context.plan().stages()) {
      stages.add(
          new SubscriptionData.StageInputs(
              stage.inputs(),
              stage.stateful(),
              numbersOf(stage, stored),
              numbersOf(stage, stores.warm()),
              numbersOf(stage, promised)));
    }
    return new SubscriptionData(context.instanceId(), context.settings().standbyReplicas(), stages);
  }

  private BitSet numbersOf(Stage stage, Set<TaskId> tasks) {
    BitSet numbers = new BitSet();
    tasks.stream()
        .filter(task -> task.stage().equals(stage.name()) && exists(task))
        .forEach(task -> numbers.set(task.partition()));
    return numbers;
  }

  void accept(Standbys standbys) {
    stores.wish(worker, withState(standbys.kept()));
    promised = tasksOf(standbys.promised());
    Set<TaskId> before = awaited;
    awaited = withState(standbys.awaited());
    if (!before.containsAll(awaited)) {
      LOG.info("The tasks {} move here once their state is warm.", awaited);
    }
  }

  boolean anyPromised() {
    return !promised.isEmpty();
  }

  /** Returns true once for each assignment, when all the tasks that it awaits have got warm. */
  boolean becameReady() {
    boolean ready = !awaited.isEmpty() && stores.warm().containsAll(awaited);
    if (ready) {
      awaited = Set.of();
    }
    return ready;
  }

  private Set<TaskId> withState(List<TopicPartition> inputs) {
    Set<TaskId> tasks = tasksOf(inputs);
    tasks.removeIf(task -> !context.plan().stage(task.stage()).stateful() || !exists(task));
    return tasks;
  }

  /** An inherited assignment may be for another version of the pipeline. */
  private Set<TaskId> tasksOf(List<TopicPartition> inputs) {
    Plan plan = context.plan();
    return inputs.stream()
        .filter(input -> plan.reads(input.topic()))
        .map(plan::taskOf)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private boolean exists(TaskId task) {
    return task.partition() < context.deployment().tasks(task.stage());
  }
}
