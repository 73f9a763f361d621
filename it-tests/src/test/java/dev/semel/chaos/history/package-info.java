/**
 * A workload in which each output shows all that happened to its key. Start at {@link
 * dev.semel.chaos.history.History}. Only {@code HistoryPipeline} uses Semel.
 */
package dev.semel.chaos.history;
