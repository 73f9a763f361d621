/**
 * The demonstration: real processes, killed under load, and a check of their output with plain
 * Kafka clients. Start at {@link dev.semel.cli.demo.Demo}.
 */
@NullMarked
package dev.semel.cli.demo;

import org.jspecify.annotations.NullMarked;
