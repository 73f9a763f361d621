package dev.semel.internal.time;

import dev.semel.internal.operator.Alarm;
import dev.semel.internal.operator.Alarms;
import dev.semel.internal.operator.Item;
import dev.semel.internal.operator.Wiring;
import dev.semel.internal.state.Agenda;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.state.StateSpec;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Clears a key's share of one state once the key has not been used for a period. A use that comes
 * after the deadline clears it too, so the watermark's pace has no say.
 *
 * <p>A key's cell holds its deadline. The key has one entry on the agenda, which is set again if it
 * fires and finds that the deadline has moved.
 */
public final class Expiry {
  private final long period;
  private final Alarms.Domain domain;
  private final Wiring wiring;
  private final Runnable eraser;
  private final Cells deadlines;
  private final Alarm alarm;
  private final Agenda agenda;

  private Expiry(StateSpec state, Alarms.Domain domain, Wiring wiring) {
    this.period = state.expiryMillis();
    this.domain = domain;
    this.wiring = wiring;
    this.eraser = wiring.state().eraser(state);
    List<StateSpec> own = states(List.of(state), domain);
    this.deadlines = wiring.state().cells(own.get(0));
    this.alarm =
        wiring
            .shop()
            .alarms
            .createLast(wiring, domain, own.get(1), "expiry of the state", this::fire);
    this.agenda = alarm.agenda();
  }

  /** Returns what the expiry of these states keeps. */
  public static List<StateSpec> states(List<StateSpec> declared, Alarms.Domain domain) {
    return declared.stream()
        .filter(state -> state.expiryMillis() > 0)
        .flatMap(
            state ->
                Stream.of(
                    StateSpec.serving(state.name(), "deadlines", "deadline per key"),
                    domain.agenda(state.name(), "expiry")))
        .toList();
  }

  /** Returns what a step must call with each item before it uses these states. */
  public static Consumer<Item> guard(
      List<StateSpec> declared, Alarms.Domain domain, Wiring wiring) {
    Expiry[] all =
        declared.stream()
            .filter(state -> state.expiryMillis() > 0)
            .map(
                state ->
                    wiring
                        .shop()
                        .shared(
                            state.name(), Expiry.class, () -> new Expiry(state, domain, wiring)))
            .toArray(Expiry[]::new);
    for (Expiry expiry : all) {
      expiry.alarm.alsoServe(wiring);
    }
    return item -> {
      for (Expiry expiry : all) {
        expiry.use(item);
      }
    };
  }

  private void use(Item item) {
    byte[] key = KeyScope.require(item.sourceKey());
    long time =
        domain == Alarms.Domain.EVENT_TIME ? Times.progressOf(item) : wiring.clock().nowMillis();
    byte[] stored = deadlines.at(key).bytes();
    long deadline = stored == null ? Long.MIN_VALUE : ByteBuffer.wrap(stored).getLong();
    if (time + period > deadline) {
      deadlines.set(ByteBuffer.allocate(Long.BYTES).putLong(time + period).array());
    }
    if (stored == null) {
      agenda.add(time + period - 1, key, Times.NO_NOTE);
    } else if (time >= deadline) {
      erase(key);
    }
  }

  private void fire(long time, byte[] key, byte[] note) {
    long deadline = ByteBuffer.wrap(Objects.requireNonNull(deadlines.at(key).bytes())).getLong();
    if (deadline - 1 > time) {
      agenda.add(deadline - 1, key, Times.NO_NOTE);
    } else if (domain == Alarms.Domain.WALL_CLOCK
        || !alarm.horizon().closed()
        || time < alarm.horizon().watermark()) {
      deadlines.set(null);
      erase(key);
    }
  }

  private void erase(byte[] key) {
    KeyScope scope = wiring.state().scope();
    scope.enter(key, null, 0);
    eraser.run();
    scope.exit();
  }
}
