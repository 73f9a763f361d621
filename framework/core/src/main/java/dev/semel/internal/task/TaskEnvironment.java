package dev.semel.internal.task;

import dev.semel.SemelException;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.RunEnds;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.operator.PipelineContext;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.settings.MemoryBudget;
import dev.semel.internal.settings.SizeLimits;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a task may use of its instance. It holds none of Kafka's clients, and only {@link
 * #prepareOutput} asks the cluster. Thread-safe.
 */
public interface TaskEnvironment extends PipelineContext {
  SizeLimits sizeLimits();

  Plan plan();

  Guarantee guarantee();

  MemoryBudget budget();

  Scheduler scheduler();

  InstanceMetrics metrics();

  /** Returns that of the task's worker, which only its processing thread may use. */
  Outputs.Pool outputsPool();

  /** Returns null unless this is a run to the end. */
  @Nullable RunEnds ends();

  Map<String, Integer> stateIds();

  /** Returns the ids of the states that a stage no longer has. */
  List<Integer> droppedStates(String stage);

  TopicRules changelogRules(String stage);

  /** Returns the watermark that a task had under its earlier inputs. */
  long carriedWatermark(TaskId task);

  /** Returns the offset of the redrive topic below which a task takes nothing. */
  long redriveFloor(TaskId task);

  /** Returns the offset of the redrive topic below which there are no receipts. */
  long redrivesWithoutReceipts();

  /** Returns the error for a pipeline whose windows an earlier run has closed. */
  SemelException closedBefore();

  /** Has the next commit check first that no input has changed. */
  void doubtTopics();

  /** Returns an output's rules. The first call for a topic blocks, and creates it if need be. */
  TopicRules prepareOutput(String topic, int partitions);
}
