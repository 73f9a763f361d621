/**
 * The joins of two flows, and how they store their sides. Start at {@link
 * dev.semel.internal.join.JoinStep}.
 *
 * <p>Thread: processing.
 */
@NullMarked
package dev.semel.internal.join;

import org.jspecify.annotations.NullMarked;
