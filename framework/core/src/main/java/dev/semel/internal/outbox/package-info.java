/**
 * Takes the rows of an outbox to their database, exactly once. Start at {@link
 * dev.semel.internal.outbox.OutboxTask}. The group only says who writes a partition. No result
 * depends on that, since the offset in the database is the fence.
 *
 * <p>Thread: one for each sink of each worker.
 */
@NullMarked
package dev.semel.internal.outbox;

import org.jspecify.annotations.NullMarked;
