package dev.semel.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.key.KeyCodec;
import dev.semel.internal.key.Texts;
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

  private final TopicSpec table;
  private final KeyCodec keys;
  private final String subject;
  private final Map<ByteBuffer, Object> rows;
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

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    byte[] key = identityOf(keyOf.apply(value));
    Object row = key == null ? null : rows.get(ByteBuffer.wrap(key));
    if (row instanceof Encoded encoded) {
      // A serde may keep the array that it is given.
      row = table.decodeValue(encoded.headers, encoded.value.clone());
    }
    if (row != null || joiner.keepsUnmatched()) {
      context.next().accept(record, joiner.function().apply(value, row));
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
