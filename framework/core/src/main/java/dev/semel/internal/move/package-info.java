/**
 * What it takes to move a kind of state to another number of tasks. Start at {@link
 * dev.semel.internal.move.Mover}. Each mover lies beside the code that lays its state out.
 *
 * <p>Thread: that of the command.
 */
@NullMarked
package dev.semel.internal.move;

import org.jspecify.annotations.NullMarked;
