/**
 * Nexmark's stateful queries on the DataStream API's own operators. Nothing is combined or cached
 * outside Flink's keyed state, so each record that passes the filters goes to RocksDB. The jobs see
 * to it that it is small, and goes there only once.
 */
@NullMarked
package dev.semel.bench.flink.stock;

import org.jspecify.annotations.NullMarked;
