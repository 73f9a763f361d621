package dev.semel.internal.instance;

import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.ControlLog;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.operator.Tracing;
import dev.semel.internal.outbox.Databases;
import dev.semel.internal.settings.MemoryBudget;
import dev.semel.internal.snapshot.SnapshotSite;
import dev.semel.internal.state.Codecs;
import dev.semel.internal.store.Stores;
import org.jspecify.annotations.Nullable;

/**
 * What an instance runs on: Kafka, RocksDB and threads, or the simulator's models of them. Whoever
 * makes it closes its parts.
 *
 * @param run differs for each start of the instance
 * @param snapshots null unless there are to be any
 */
public record Platform(
    String instanceId,
    String run,
    Clients clients,
    ControlLog controlLog,
    Stores stores,
    @Nullable SnapshotSite snapshots,
    Scheduler scheduler,
    MemoryBudget budget,
    Codecs codecs,
    Databases databases,
    Tracing tracing) {}
