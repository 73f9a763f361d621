/**
 * Turns an author's keys and values into lines of PostgreSQL's {@code COPY} format, which is how
 * they lie in an outbox. Start at {@link dev.semel.internal.postgres.rows.Mapping}.
 *
 * <p>Thread: any, since all is immutable.
 */
@NullMarked
package dev.semel.internal.postgres.rows;

import org.jspecify.annotations.NullMarked;
