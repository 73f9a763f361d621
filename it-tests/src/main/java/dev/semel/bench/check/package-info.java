/**
 * Compares a job's output with what its input calls for. Start at {@link
 * dev.semel.bench.check.Check}. The expected output comes from plain loops, and never from an
 * engine.
 */
@NullMarked
package dev.semel.bench.check;

import org.jspecify.annotations.NullMarked;
