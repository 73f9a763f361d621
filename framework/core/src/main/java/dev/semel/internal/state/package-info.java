/**
 * A task's keyed state as its steps see it: decoded, cached, and ahead of the store. Start at
 * {@link dev.semel.internal.state.StateCache}. Everything here belongs to the processing thread.
 */
@NullMarked
package dev.semel.internal.state;

import org.jspecify.annotations.NullMarked;
