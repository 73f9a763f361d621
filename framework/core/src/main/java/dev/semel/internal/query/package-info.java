/**
 * Reads committed state for anyone, from any instance. Start at {@link
 * dev.semel.internal.query.Queries}. Nothing here reads what is not committed.
 *
 * <p>Thread: the caller's or the HTTP server's, and never a worker's.
 */
@NullMarked
package dev.semel.internal.query;

import org.jspecify.annotations.NullMarked;
