/**
 * Writes flows and tables to PostgreSQL, exactly once. Start at {@link
 * dev.semel.postgres.Postgres}.
 */
@NullMarked
package dev.semel.postgres;

import org.jspecify.annotations.NullMarked;
