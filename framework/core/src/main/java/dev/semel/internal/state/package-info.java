/**
 * A task's keyed state as its steps see it: decoded, cached, and ahead of the store. Start at
 * {@link dev.semel.internal.state.StateCache}.
 *
 * <p>Thread: processing.
 */
@NullMarked
package dev.semel.internal.state;

import org.jspecify.annotations.NullMarked;
