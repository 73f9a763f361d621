/**
 * Aggregates with their types erased, and the built-in ones. Start at {@link
 * dev.semel.internal.aggregate.Fold}.
 *
 * <p>Thread: any, since a fold is immutable. An accumulator belongs to its task's processing
 * thread.
 */
@NullMarked
package dev.semel.internal.aggregate;

import org.jspecify.annotations.NullMarked;
