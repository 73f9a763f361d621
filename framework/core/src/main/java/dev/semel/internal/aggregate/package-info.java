/**
 * Aggregates with their types erased, and the built-in ones. Start at {@link
 * dev.semel.internal.aggregate.Fold}. {@link dev.semel.internal.aggregate.Accumulators} stores the
 * sets and lists that outgrow a record.
 *
 * <p>Thread: any, since a fold is immutable. An accumulator belongs to its task's processing
 * thread.
 */
@NullMarked
package dev.semel.internal.aggregate;

import org.jspecify.annotations.NullMarked;
