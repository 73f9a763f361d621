package dev.semel.internal.operator;

import dev.semel.internal.state.TaskState;
import java.util.List;
import java.util.Objects;

/**
 * What one operator is built from.
 *
 * @param step the id that the operator gives the cursor before it runs user code or a serde
 * @param exits what follows each of the step's exits; only a branch has two
 */
public record Wiring(int step, List<Operator> exits, Route route, Workshop shop) {
  public Operator next() {
    return exits.get(0);
  }

  /** Puts what happens from now on down to this step. */
  public void enter() {
    shop.cursor.enter(step);
  }

  public Cursor cursor() {
    return shop.cursor;
  }

  public Holding holding() {
    return shop.holding;
  }

  public Destination destination() {
    return shop.destination;
  }

  public TaskState state() {
    return Objects.requireNonNull(shop.state);
  }

  public WaitingRoom room() {
    return Objects.requireNonNull(shop.room());
  }

  public TaskClock clock() {
    return shop.clock;
  }

  public Horizon horizon() {
    return route.horizon();
  }

  /** Returns the item of a result of the {@link Workshop#cause}, for a key of {@code topic}. */
  public Item made(TopicSpec topic, byte[] key, long eventTime) {
    return shop.cause.mark(shop.keys.made(topic, key, eventTime));
  }

  /** Sends a record that is late for this step to the topic for those. */
  public void refuse(Item item) {
    shop.late.add(this, item);
  }

  /**
   * Returns an operator that gives each record to all of {@code operators}, in order. None sees
   * what another does to its value.
   */
  public static Operator fanOut(List<Operator> operators) {
    if (operators.size() == 1) {
      return operators.get(0);
    }
    Operator[] all = operators.toArray(new Operator[0]);
    return (item, value) -> {
      for (int i = 0; i < all.length; i++) {
        all[i].accept(item, i == all.length - 1 ? value : Copies.of(value));
      }
    };
  }
}
