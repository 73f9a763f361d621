package dev.semel.internal.restore;

import dev.semel.internal.control.Deployment;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.loop.Scheduler;
import dev.semel.internal.plan.Plan;

/** What restores and standbys may use of their instance. Every part is thread-safe. */
public record RestoreContext(
    Plan plan, Deployment deployment, Clients clients, StoreRegistry stores, Scheduler scheduler) {}
