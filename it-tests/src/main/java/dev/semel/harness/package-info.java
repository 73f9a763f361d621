/**
 * What the broker tests, the chaos suite and the benchmarks share: child processes, their JVMs,
 * files, ports, a reader of topics, and bounded waits. Start at {@link dev.semel.harness.Child},
 * which never outlives the JVM that started it. Nothing here depends on a test library, and tests
 * that run side by side may all use it.
 */
@NullMarked
package dev.semel.harness;

import org.jspecify.annotations.NullMarked;
