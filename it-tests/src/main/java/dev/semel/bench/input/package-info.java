/**
 * What the jobs read. Start at {@link dev.semel.bench.input.Workload}. An input is made from a
 * seed, so every engine gets the same records, and a check can make them again.
 */
@NullMarked
package dev.semel.bench.input;

import org.jspecify.annotations.NullMarked;
