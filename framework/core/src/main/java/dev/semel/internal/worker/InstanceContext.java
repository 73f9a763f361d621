package dev.semel.internal.worker;

import dev.semel.internal.control.Deployment;
import dev.semel.internal.control.Ends;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.lookup.LookupTables;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.metrics.InstanceMetrics;
import dev.semel.internal.operator.Tracing;
import dev.semel.internal.outbox.Databases;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.restore.RestoreContext;
import dev.semel.internal.restore.StoreRegistry;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.MemoryBudget;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.snapshot.Snapshots;
import dev.semel.internal.state.Codecs;
import dev.semel.internal.task.TaskEnvironment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the loops of one instance share. Every part is thread-safe. The layers below get less: see
 * {@link TaskEnvironment} and {@link RestoreContext}.
 *
 * @param ends null unless this is a run to the end
 * @param snapshots null unless there are to be any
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
    Databases databases,
    Tracing tracing,
    StoreRegistry stores,
    @Nullable Snapshots snapshots,
    LookupTables tables,
    InstanceMetrics metrics,
    Scheduler scheduler,
    Consumer<Throwable> onFailure) {
  public String pipelineName() {
    return plan.pipeline();
  }

  /** Returns what the code that restores stores may use. */
  public RestoreContext forRestores() {
    return new RestoreContext(plan, deployment, clients, stores, snapshots, scheduler);
  }

  public Identity identity(int worker) {
    return Identity.of(plan.pipeline(), instanceId, worker);
  }
}
