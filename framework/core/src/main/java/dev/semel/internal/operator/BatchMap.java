package dev.semel.internal.operator;

import dev.semel.internal.model.Rejection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects a run of records, and has a function make one result for each, all at once. */
public final class BatchMap implements Operator {
  private final ItemFunction<Object> toMessage;
  private final Function<List<Object>, @Nullable List<?>> function;
  private final Wiring wiring;
  private final Holding.Limit limit;
  private List<Item> items = new ArrayList<>();
  private List<Object> messages = new ArrayList<>();

  public BatchMap(
      ItemFunction<Object> toMessage,
      Function<List<Object>, @Nullable List<?>> function,
      Wiring wiring) {
    this.toMessage = toMessage;
    this.function = function;
    this.wiring = wiring;
    this.limit = wiring.holding().new Limit(false);
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    items.add(item);
    wiring.enter();
    // The step that made the value may go on changing it while it waits here.
    messages.add(toMessage.apply(item, Copies.of(value)));
    limit.holds(items.size());
  }

  @Override
  public void endOfRun() {
    if (items.isEmpty()) {
      return;
    }
    List<Item> run = items;
    List<Object> given = Collections.unmodifiableList(messages);
    discard();
    wiring.enter();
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
            wiring.cursor().release();
            wiring.next().accept(run.get(index++), result);
          }
        });
  }

  @Override
  public void beforeCut() {
    endOfRun(); // An earlier step may have let records go only now.
  }

  @Override
  public void discard() {
    items = new ArrayList<>();
    messages = new ArrayList<>();
  }
}
