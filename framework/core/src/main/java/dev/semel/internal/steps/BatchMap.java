package dev.semel.internal.steps;

import dev.semel.internal.copy.Copies;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.BufferLimiter;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects a run of records, and has a function make one result for each, all at once. */
public final class BatchMap implements Operator {
  private final RecordFunction<Object> toMessage;
  private final Function<List<Object>, @Nullable List<?>> function;
  private final OperatorContext context;
  private final BufferLimiter.Limit limit;
  private List<RecordContext> records = new ArrayList<>();
  private List<Object> messages = new ArrayList<>();

  public BatchMap(
      RecordFunction<Object> toMessage,
      Function<List<Object>, @Nullable List<?>> function,
      OperatorContext context) {
    this.toMessage = toMessage;
    this.function = function;
    this.context = context;
    this.limit = context.limiter().new Limit(false);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    records.add(record);
    // The step that made the value may go on changing it while it waits here.
    messages.add(toMessage.apply(record, Copies.of(value)));
    limit.holds(records.size());
  }

  @Override
  public void endOfRun() {
    if (records.isEmpty()) {
      return;
    }
    List<RecordContext> run = records;
    List<Object> given = Collections.unmodifiableList(messages);
    clear();
    List<?> results = function.apply(given);
    if (results == null || results.size() != run.size()) {
      throw new Rejection(
          "the batch handler returned %s results for %d records, and must return one for each"
              .formatted(results == null ? "no" : results.size(), run.size()));
    }
    limit.release(
        run.size(),
        () -> {
          int index = 0;
          for (Object result : results) {
            context.next().accept(run.get(index++), result);
          }
        });
  }

  @Override
  public void beforeSavepoint() {
    endOfRun(); // An earlier step may have let records go only now.
  }

  @Override
  public void rollBack() {
    clear();
  }

  private void clear() {
    records = new ArrayList<>();
    messages = new ArrayList<>();
  }
}
