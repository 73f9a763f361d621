/** Nexmark's timed queries on Kafka Streams. */
@NullMarked
package dev.semel.bench.streams;

import org.jspecify.annotations.NullMarked;
