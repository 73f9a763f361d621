package dev.semel.internal.postgres.rows;

import dev.semel.internal.model.Rejection;
import dev.semel.internal.sink.RowChange;
import dev.semel.internal.sink.RowFormat;
import dev.semel.internal.sink.RowLayout;
import dev.semel.internal.state.ByteWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** Lays out a sink's records as {@link CopyText}: the key's columns, and then the value's. */
public final class CopyFormat implements RowFormat {
  record Column(String name, Source source, ColumnType type) {
    @Nullable String textOf(@Nullable Object owner) {
      try {
        return owner == null ? null : type.textOf(source.read(owner));
      } catch (SerializationException e) {
        throw new Rejection("its JSON for the column " + name + " cannot be written", e);
      }
    }

    /** Gives 1.50 and 1.5 one text, since they are one key. */
    @Nullable String identityOf(@Nullable Object owner) {
      if (owner != null && source.read(owner) instanceof BigDecimal number && number.scale() > 0) {
        BigDecimal shortest = number.stripTrailingZeros();
        return shortest.setScale(Math.max(0, shortest.scale())).toString();
      }
      return textOf(owner);
    }
  }

  private final List<Column> keys;
  private final List<Column> values;
  private final Map<Column, Column> repeated;
  private final RowLayout layout;

  /** {@code repeated} has, by a column of the key, the field of the value for the same column. */
  CopyFormat(
      List<Column> keys, List<Column> values, Map<Column, Column> repeated, boolean upserts) {
    this.keys = keys;
    this.values = values;
    this.repeated = repeated;
    this.layout =
        new RowLayout(
            Stream.concat(keys.stream(), values.stream())
                .map(column -> new RowLayout.Column(column.name, column.type.sql()))
                .toList(),
            keys.size(),
            upserts);
  }

  public RowLayout layout() {
    return layout;
  }

  @Override
  public void writeKey(@Nullable Object key, ByteWriter out) {
    for (int i = 0; i < keys.size(); i++) {
      Column column = keys.get(i);
      String text = layout.upserts() ? column.identityOf(key) : column.textOf(key);
      if (text == null && layout.upserts()) {
        throw new Rejection(
                "it has no key for the column " + column.name + ", and an upsert needs one")
            .within(Rejection.Scope.NO_RETRY);
      }
      CopyText.write(column.name, text, i == 0, out);
    }
  }

  @Override
  public void writeRest(@Nullable Object key, @Nullable Object value, ByteWriter out) {
    if (value != null) {
      if (!repeated.isEmpty()) {
        repeated.forEach((ofKey, ofValue) -> checkEqual(ofKey.identityOf(key), ofValue, value));
      }
      for (int i = 0; i < values.size(); i++) {
        Column column = values.get(i);
        CopyText.write(column.name, column.textOf(value), i == 0 && keys.isEmpty(), out);
      }
    }
    out.put(CopyText.END_OF_ROW);
  }

  private static void checkEqual(@Nullable String key, Column column, Object value) {
    String own = column.identityOf(value);
    if (own != null && !own.equals(key)) {
      throw new Rejection(
              "its field %s differs from its key, which goes to the same column"
                  .formatted(column.source.field()))
          .within(Rejection.Scope.NO_RETRY);
    }
  }

  @Override
  public List<@Nullable String> read(RowChange row) {
    return CopyText.fieldsOf(row);
  }
}
