package dev.semel.internal.runtime;

import dev.semel.internal.control.Deployment;
import dev.semel.internal.control.Ends;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.Settings;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the workers of one instance share. Every part is thread-safe.
 *
 * @param ends null unless this is a run to the end
 * @param onFailure stops the instance
 */
public record Environment(
    Plan plan,
    String instanceId,
    Settings settings,
    ClientSettings clientSettings,
    MemoryBudget budget,
    Deployment deployment,
    @Nullable Ends ends,
    Clients clients,
    Shelf shelf,
    Scheduler scheduler,
    Consumer<Throwable> onFailure) {
  Identity identity(int worker) {
    return Identity.of(plan.pipeline(), instanceId, worker);
  }
}
