package dev.semel.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Origin;
import dev.semel.internal.key.KeyCodec;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.Immutability;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Joins each record to a row of a table that the instance holds whole. */
public final class Lookup implements Operator {
  /** A row of which each lookup needs an object of its own. */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  private record Encoded(Header[] headers, byte[] value) {}

  /** A row that could not be decoded. Each lookup tries again, since a serde's fault may pass. */
  private record Bad(Encoded row, Origin origin) {}

  private final TopicSpec table;
  private final KeyCodec keys;
  private final String subject;
  private final Map<ByteBuffer, Object> rows;
  private final Map<ByteBuffer, Object> strays;
  private final Function<@Nullable Object, @Nullable Object> keyOf;
  private final Joiner joiner;
  private final OperatorContext context;

  public Lookup(
      TopicSpec table,
      Function<@Nullable Object, @Nullable Object> keyOf,
      Joiner joiner,
      OperatorContext context) {
    this.table = table;
    this.keys = new KeyCodec(table.name(), table.keys());
    this.subject = "the key for the table " + table.name();
    this.rows = context.task().pipeline.table(table.name());
    this.strays = context.task().pipeline.table(straysOf(table.name()));
    this.keyOf = keyOf;
    this.joiner = joiner;
    this.context = context;
  }

  /** Returns what a table holds for a record: its value if that is immutable, or else its bytes. */
  public static @Nullable Object rowOf(TopicSpec table, Header[] headers, byte @Nullable [] value) {
    Object decoded = table.decodeValue(headers, value);
    return value == null || Immutability.holdsForObject(decoded)
        ? decoded
        : new Encoded(headers, value);
  }

  /** Returns what a table holds for a record that {@link #rowOf} has refused. */
  public static Object badRowOf(Header[] headers, byte[] value, Origin origin) {
    return new Bad(new Encoded(headers, value), origin);
  }

  /**
   * Names the table that has, for each row of a topic whose key is not known, a clause that says
   * what is wrong with it. No topic can have such a name.
   */
  public static String straysOf(String topic) {
    return "strays of " + topic;
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    byte[] key = identityOf(keyOf.apply(value));
    Object row = key == null ? null : rows.get(ByteBuffer.wrap(key));
    if (row instanceof Encoded encoded) {
      row = decode(encoded);
    } else if (row instanceof Bad bad) {
      row = decodeAgain(bad);
    } else if (row == null && key != null && !strays.isEmpty()) {
      Object fault = strays.values().stream().findFirst().orElse(null);
      if (fault != null) {
        throw new Rejection("it finds no row in its lookup table, where " + fault);
      }
    }
    if (row != null || joiner.keepsUnmatched()) {
      context.next().accept(record, joiner.function().apply(value, row));
    }
  }

  private @Nullable Object decode(Encoded row) {
    // A serde may keep the array that it is given.
    return table.decodeValue(row.headers, row.value.clone());
  }

  private @Nullable Object decodeAgain(Bad bad) {
    try {
      return decode(bad.row);
    } catch (Rejection e) {
      throw new Rejection(
          "it needs a bad row of its lookup table. Write the row again, or delete it with a tombstone. The row is at "
              + bad.origin,
          e);
    }
  }

  /** Returns null for a key that no row can have. */
  private byte @Nullable [] identityOf(@Nullable Object key) {
    if (table.utf8Keys()) {
      return key instanceof String text && Texts.wellFormed(text) ? text.getBytes(UTF_8) : null;
    }
    Headers headers = new RecordHeaders();
    byte[] bytes = table.encodeKey(headers, key);
    if (key == null || bytes == null || keys.plain()) {
      return bytes;
    }
    keys.checkReadsBack(subject, key, headers, bytes);
    return keys.identityOf(headers.toArray(), bytes);
  }
}
