package dev.semel.internal.operator;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Joins each record to a row of a table that the instance holds whole. */
public final class Lookup implements Operator {
  private final TopicSpec table;
  private final Map<ByteBuffer, Object> rows;
  private final Function<@Nullable Object, @Nullable Object> keyOf;
  private final Joiner joiner;
  private final Wiring wiring;

  public Lookup(
      TopicSpec table,
      Function<@Nullable Object, @Nullable Object> keyOf,
      Joiner joiner,
      Wiring wiring) {
    this.table = table;
    this.rows = wiring.shop().surroundings.table(table.name());
    this.keyOf = keyOf;
    this.joiner = joiner;
    this.wiring = wiring;
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    wiring.enter();
    byte[] key = table.encodeKey(new RecordHeaders(), keyOf.apply(value));
    Object row = key == null ? null : rows.get(ByteBuffer.wrap(key));
    if (row != null || joiner.keepsUnmatched()) {
      wiring.next().accept(item, joiner.function().apply(value, row));
    }
  }
}
