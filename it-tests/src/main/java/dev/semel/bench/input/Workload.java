package dev.semel.bench.input;

import dev.semel.bench.check.Check;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * An input, and what must come of it.
 *
 * @param check makes a new check for each run
 * @param deadLetters the indexes of the records that must be dead letters
 */
public record Workload(Feed feed, Supplier<Check> check, Supplier<IntStream> deadLetters) {}
