/**
 * Means to test pipelines. {@link dev.semel.testing.EmbeddedBroker} is a real Kafka broker inside
 * the test's JVM.
 */
@NullMarked
package dev.semel.testing;

import org.jspecify.annotations.NullMarked;
