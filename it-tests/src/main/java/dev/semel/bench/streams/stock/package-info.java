/** Nexmark's stateful timed queries on the windows and joins of the Kafka Streams DSL. */
@NullMarked
package dev.semel.bench.streams.stock;

import org.jspecify.annotations.NullMarked;
