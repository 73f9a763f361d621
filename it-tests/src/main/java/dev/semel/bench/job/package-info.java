/**
 * What is measured. Start at {@link dev.semel.bench.job.Job}. Each job is written once for each
 * engine, and names its input, its check and its meter.
 */
@NullMarked
package dev.semel.bench.job;

import org.jspecify.annotations.NullMarked;
