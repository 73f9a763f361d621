/**
 * Talks to PostgreSQL. Start at {@link dev.semel.internal.postgres.PostgresDatabase}. Names enter
 * SQL only in quotes, and values only as parameters or as the data of {@code COPY}. Nothing
 * outlasts a transaction in the session, so that a pooler may stand between.
 *
 * <p>Thread: a sink's own, or a command's.
 */
@NullMarked
package dev.semel.internal.postgres;

import org.jspecify.annotations.NullMarked;
