/**
 * Reads committed state for anyone, from any instance. Start at {@link
 * dev.semel.internal.query.Queries}. Nothing here runs on a worker's threads or reads what they
 * have not committed.
 */
@NullMarked
package dev.semel.internal.query;

import org.jspecify.annotations.NullMarked;
