/**
 * The benchmarks' jobs in Flink's DataStream API. Start at {@link dev.semel.bench.flink.Jobs}.
 *
 * <p>A call to RocksDB costs more than decoding a record, so the handmade jobs here make few: a
 * {@link dev.semel.bench.flink.Combiner} folds records before a shuffle, and a {@link
 * dev.semel.bench.flink.CachingOperator} keeps busy keys on the heap. Both write everything out
 * ahead of each checkpoint's barrier, so a checkpoint covers all records before it. The jobs in
 * {@link dev.semel.bench.flink.stock} do without either.
 */
@NullMarked
package dev.semel.bench.flink;

import org.jspecify.annotations.NullMarked;
