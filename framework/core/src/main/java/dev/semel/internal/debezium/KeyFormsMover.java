package dev.semel.internal.debezium;

import dev.semel.internal.move.Entry;
import dev.semel.internal.move.Move;
import dev.semel.internal.move.Mover;
import dev.semel.internal.state.ValueCodec;
import java.util.Map;
import java.util.TreeMap;

/**
 * Moves {@link KeyForms}. A new task goes by the latest event of all old ones whose keys it gets.
 */
public final class KeyFormsMover implements Mover {
  private final Move move;
  private final Map<Integer, Entry> latest = new TreeMap<>();

  public KeyFormsMover(Move move) {
    this.move = move;
  }

  @Override
  public void move(Entry entry) {
    move.heirs()
        .forEach(
            task ->
                latest.merge(
                    task, entry, (one, other) -> timeOf(one) >= timeOf(other) ? one : other));
  }

  private static long timeOf(Entry entry) {
    return ValueCodec.payloadOf(entry.value()).getLong(KeyForms.FORM_BYTES);
  }

  @Override
  public void finish() {
    latest.forEach(move::put);
  }

  @Override
  public void describe(Entry entry, Contents contents) {}
}
