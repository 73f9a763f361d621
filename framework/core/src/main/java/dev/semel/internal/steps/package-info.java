/**
 * The steps that need no time: maps, filters, state, aggregates, lookups, and reading and writing
 * topics. Start at {@link dev.semel.internal.steps.Stateless}.
 *
 * <p>Thread: processing.
 */
@NullMarked
package dev.semel.internal.steps;

import org.jspecify.annotations.NullMarked;
