/**
 * Decides which worker runs which task, and who keeps its standbys. Start at {@link
 * dev.semel.internal.assignment.Placement}. It only computes, and calls nothing.
 *
 * <p>Thread: the poll thread of the group's leader. The standby thread makes the forecast for the
 * consumer protocol.
 */
@NullMarked
package dev.semel.internal.assignment;

import org.jspecify.annotations.NullMarked;
