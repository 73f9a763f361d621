/**
 * Copies the values that could otherwise be shared between a step's state and other steps. Start at
 * {@link dev.semel.internal.copy.Copies}.
 *
 * <p>Thread: processing. What is learnt of a class is shared, and is thread-safe.
 */
@NullMarked
package dev.semel.internal.copy;

import org.jspecify.annotations.NullMarked;
