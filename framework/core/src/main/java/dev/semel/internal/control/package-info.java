/**
 * What a pipeline keeps in Kafka about itself, and the checks of the cluster against it. Start at
 * {@link dev.semel.internal.control.Deployment}. Whatever has changed underneath a pipeline stops
 * it before a wrong result.
 *
 * <p>Two things here are on the path of records: a task's first write to a topic looks it up, and a
 * commit first records any news about keys.
 *
 * <p>Thread: any, and calls block. Most run at the start, in a command or on the monitor thread.
 */
@NullMarked
package dev.semel.internal.control;

import org.jspecify.annotations.NullMarked;
