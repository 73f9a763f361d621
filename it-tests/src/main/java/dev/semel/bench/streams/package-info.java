/**
 * The Nexmark queries for Kafka Streams. Start at {@link
 * dev.semel.bench.streams.NexmarkTopologies}.
 *
 * <p>The windows of the DSL close by the newest record that a task has seen, so after a repartition
 * they drop what a slower input partition sends. The windowed queries therefore have two stages. A
 * {@code SliceSender} reduces one input partition by slices of time and announces how far it has
 * got, and a {@code SliceCollector} finishes a slice once every sender is past it. Whatever either
 * holds on the heap is also in its store, and so in the transaction of the record that changed it.
 */
@NullMarked
package dev.semel.bench.streams;

import org.jspecify.annotations.NullMarked;
