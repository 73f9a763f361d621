/**
 * The benchmarks behind {@code bin/bench}. Start at {@link dev.semel.bench.Bench}. A {@link
 * dev.semel.bench.job.Job} says what each engine runs, and a {@link dev.semel.bench.meter.Meter}
 * times it from another process. No figure is reported without a check of the output that it stands
 * for.
 */
@NullMarked
package dev.semel.bench;

import org.jspecify.annotations.NullMarked;
