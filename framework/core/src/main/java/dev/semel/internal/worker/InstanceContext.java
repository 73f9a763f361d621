package dev.semel.internal.worker;

import dev.semel.internal.control.Deployment;
import dev.semel.internal.control.Ends;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.key.KeyLedger;
import dev.semel.internal.lookup.LookupTables;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.operator.PipelineContext;
import dev.semel.internal.operator.Sharing;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.SharingAnalysis;
import dev.semel.internal.restore.StoreRegistry;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.MemoryBudget;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.state.Codecs;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What the workers of one instance share. Every part is thread-safe.
 *
 * @param ends null unless this is a run to the end
 * @param onFailure stops the instance
 */
public record InstanceContext(
    Plan plan,
    Codecs codecs,
    String instanceId,
    Settings settings,
    ClientSettings clientSettings,
    MemoryBudget budget,
    Deployment deployment,
    @Nullable Ends ends,
    Clients clients,
    StoreRegistry stores,
    LookupTables tables,
    InstanceMetrics metrics,
    Scheduler scheduler,
    Consumer<Throwable> onFailure)
    implements PipelineContext {
  @Override
  public String pipelineName() {
    return plan.pipeline();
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
  public int stateId(String state) {
    return Objects.requireNonNull(deployment.stateIds().get(state));
  }

  @Override
  public long indexBytes() {
    return budget.cacheBytes() * budget.workers() / 2;
  }

  @Override
  public ShuffleTopic shuffle(String topic) {
    return deployment.shuffles().of(topic);
  }

  @Override
  public Sharing sharing(String stage, int step) {
    return new SharingAnalysis(plan.stage(stage))
        .sharingOf(step, plan.policies().anyDeadLetters() || plan.policies().mayRetry(step));
  }

  @Override
  public Map<ByteBuffer, Object> table(String topic) {
    return tables.rows(topic);
  }

  @Override
  public List<KeyLedger> keyLedgers() {
    return deployment.keyLedgers();
  }

  public Identity identity(int worker) {
    return Identity.of(plan.pipeline(), instanceId, worker);
  }
}
