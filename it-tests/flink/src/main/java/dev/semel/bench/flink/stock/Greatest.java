package dev.semel.bench.flink.stock;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;

/** Keeps all rows that tie for the greatest score, where {@code maxBy} would keep one. */
abstract class Greatest<T> implements AggregateFunction<T, List<T>, List<T>> {
  abstract long scoreOf(T row);

  @Override
  public final List<T> createAccumulator() {
    return new ArrayList<>();
  }

  @Override
  public final List<T> add(T row, List<T> leaders) {
    long best = leaders.isEmpty() ? Long.MIN_VALUE : scoreOf(leaders.get(0));
    long score = scoreOf(row);
    if (score > best) {
      leaders.clear();
    }
    if (score >= best) {
      leaders.add(row);
    }
    return leaders;
  }

  @Override
  public final List<T> merge(List<T> leaders, List<T> others) {
    others.forEach(row -> add(row, leaders));
    return leaders;
  }

  @Override
  public final List<T> getResult(List<T> leaders) {
    return leaders;
  }
}
