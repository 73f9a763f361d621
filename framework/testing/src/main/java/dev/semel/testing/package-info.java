/**
 * Means to test pipelines. {@link dev.semel.testing.Simulation} runs one in memory, in
 * milliseconds, with or without faults; {@link dev.semel.testing.SimulatedTest} hands one to a
 * JUnit test. {@link dev.semel.testing.EmbeddedBroker} is a real Kafka broker inside the test's
 * JVM.
 */
@NullMarked
package dev.semel.testing;

import org.jspecify.annotations.NullMarked;
