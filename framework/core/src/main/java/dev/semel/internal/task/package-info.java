/**
 * One task during one tenure: its sources of work, its open epoch, and what it does when a step
 * fails. Start at {@link dev.semel.internal.task.Task}. It reaches the cluster only through its
 * {@link dev.semel.internal.task.TaskEnvironment}.
 *
 * <p>Thread: processing. Other threads read only the {@link
 * dev.semel.internal.task.ProcessingProbe}.
 */
@NullMarked
package dev.semel.internal.task;

import org.jspecify.annotations.NullMarked;
