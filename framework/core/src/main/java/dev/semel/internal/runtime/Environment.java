package dev.semel.internal.runtime;

import dev.semel.internal.control.Deployment;
import dev.semel.internal.control.Ends;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.store.Stores;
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
    Settings settings,
    ClientSettings clientSettings,
    MemoryBudget budget,
    Deployment deployment,
    @Nullable Ends ends,
    Clients clients,
    Stores stores,
    Scheduler scheduler,
    Consumer<Throwable> onFailure) {}
