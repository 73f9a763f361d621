package dev.semel.bench.flink.stock;

import java.util.Iterator;
import org.apache.flink.api.common.functions.ReduceFunction;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/**
 * Reduces a window's records when it closes. Until then RocksDB appends each without a read, where
 * an incremental {@code reduce} costs a read and a write.
 */
final class Fold<T> implements WindowFunction<T, T, Long, TimeWindow> {
  private final ReduceFunction<T> reducer;

  Fold(ReduceFunction<T> reducer) {
    this.reducer = reducer;
  }

  @Override
  public void apply(Long key, TimeWindow window, Iterable<T> records, Collector<T> out)
      throws Exception {
    Iterator<T> rest = records.iterator();
    T folded = rest.next();
    while (rest.hasNext()) {
      folded = reducer.reduce(folded, rest.next());
    }
    out.collect(folded);
  }
}
