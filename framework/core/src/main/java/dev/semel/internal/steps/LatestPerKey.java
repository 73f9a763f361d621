package dev.semel.internal.steps;

import dev.semel.internal.key.KeyIndex;
import dev.semel.internal.operator.BufferLimiter;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Sharing;
import dev.semel.internal.record.RecordContext;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Holds each key's latest record until the cut. A record without a key passes at once. */
public final class LatestPerKey implements Operator {
  private final OperatorContext context;
  private final Operator next;
  private final BufferLimiter.Limit limit;
  private final KeyIndex keys = new KeyIndex();
  private RecordContext[] records = new RecordContext[keys.capacity()];
  private @Nullable Object[] values = new Object[keys.capacity()];

  public LatestPerKey(OperatorContext context) {
    this.context = context;
    this.next = context.next();
    this.limit = context.limiter().new Limit(true);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    byte[] key = record.sourceKey();
    if (key == null) {
      next.accept(record, value);
      return;
    }
    int held = keys.size();
    // A redriven record displaces none, since a table after this may find that it is the older.
    int place = keys.add(key, context.redriven(record) ? held : 0);
    if (place == records.length) {
      records = Arrays.copyOf(records, keys.capacity());
      values = Arrays.copyOf(values, keys.capacity());
    }
    records[place] = record;
    values[place] = value;
    if (place == held) {
      limit.holds(keys.size());
    }
  }

  @Override
  public void beforeSavepoint() {
    if (keys.size() > 0) {
      limit.release(keys.size(), this::releaseAll);
      clear();
    }
  }

  private void releaseAll() {
    for (int place = 0; place < keys.size(); place++) {
      Object value = values[place];
      next.accept(
          records[place], value instanceof Sharing.Deferred deferred ? deferred.get() : value);
    }
  }

  @Override
  public void rollBack() {
    clear();
  }

  private void clear() {
    if (keys.size() > 0) {
      keys.clear();
      records = new RecordContext[keys.capacity()];
      values = new Object[keys.capacity()];
    }
  }
}
