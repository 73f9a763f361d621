package dev.semel.internal.worker;

import dev.semel.SemelException;
import dev.semel.internal.control.Deployment;
import dev.semel.internal.control.Rescales;
import dev.semel.internal.key.KeyLedger;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.RunEnds;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.operator.Tracing;
import dev.semel.internal.plan.KeySpaces;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.settings.MemoryBudget;
import dev.semel.internal.settings.SizeLimits;
import dev.semel.internal.state.Codecs;
import dev.semel.internal.task.TaskEnvironment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Shows one worker's tasks their part of an {@link InstanceContext}. */
final class DeployedEnvironment implements TaskEnvironment {
  private final InstanceContext context;
  private final Deployment deployment;
  private final Outputs.Pool outputsPool = new Outputs.Pool();

  DeployedEnvironment(InstanceContext context) {
    this.context = context;
    this.deployment = context.deployment();
  }

  @Override
  public String pipelineName() {
    return context.plan().pipeline();
  }

  @Override
  public int incarnation() {
    return deployment.incarnation();
  }

  @Override
  public Uuid topicId(String input) {
    return deployment.idOf(input);
  }

  @Override
  public int tasks(String stage) {
    return deployment.tasks(stage);
  }

  @Override
  public int generation(String stage) {
    return deployment.rescales().of(stage).number();
  }

  @Override
  public int rescales() {
    return deployment.rescales().count();
  }

  @Override
  public boolean placedByRescale(String input) {
    Stage stage = plan().stage(plan().taskOf(new TopicPartition(input, 0)).stage());
    Rescales.Generation generation = deployment.rescales().of(stage.name());
    return (generation.placedState()
            || !generation.grownAt(input, deployment.idOf(input)).isEmpty())
        && KeySpaces.keyedSourcesOf(stage).contains(input);
  }

  @Override
  public int stateId(String state) {
    return Objects.requireNonNull(deployment.stateIds().get(state));
  }

  @Override
  public long indexBytes() {
    return context.budget().cacheBytes() * context.budget().workers() / 2;
  }

  @Override
  public ShuffleTopic shuffle(String topic) {
    return deployment.shuffles().of(topic);
  }

  @Override
  public Map<ByteBuffer, Object> table(String topic) {
    return context.tables().rows(topic);
  }

  @Override
  public List<KeyLedger> keyLedgers() {
    return deployment.keyLedgers();
  }

  @Override
  public Codecs codecs() {
    return context.codecs();
  }

  @Override
  public Tracing tracing() {
    return context.tracing();
  }

  @Override
  public Plan plan() {
    return context.plan();
  }

  @Override
  public Guarantee guarantee() {
    return context.settings().guarantee();
  }

  @Override
  public MemoryBudget budget() {
    return context.budget();
  }

  @Override
  public SizeLimits sizeLimits() {
    return SizeLimits.of(context.settings(), context.clientSettings(), context.budget());
  }

  @Override
  public Scheduler scheduler() {
    return context.scheduler();
  }

  @Override
  public InstanceMetrics metrics() {
    return context.metrics();
  }

  @Override
  public Outputs.Pool outputsPool() {
    return outputsPool;
  }

  @Override
  public @Nullable RunEnds ends() {
    return context.ends();
  }

  @Override
  public Map<String, Integer> stateIds() {
    return deployment.stateIds();
  }

  @Override
  public List<Integer> droppedStates(String stage) {
    return deployment.droppedIn(stage);
  }

  @Override
  public TopicRules changelogRules(String stage) {
    return deployment.changelog(stage).rules();
  }

  @Override
  public long carriedWatermark(TaskId task) {
    return deployment.carried(task).watermark();
  }

  @Override
  public long redriveFloor(TaskId task) {
    return deployment.redriveFloor(task);
  }

  @Override
  public long redrivesWithoutReceipts() {
    return deployment.redrivesWithoutReceipts();
  }

  @Override
  public SemelException closedBefore() {
    return deployment.closedBefore();
  }

  @Override
  public void doubtTopics() {
    context.clients().watch().doubtPartitions();
  }

  @Override
  public TopicRules prepareOutput(String topic, int partitions) {
    return deployment.outputs().prepare(topic, partitions);
  }
}
