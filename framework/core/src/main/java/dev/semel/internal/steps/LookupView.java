package dev.semel.internal.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.Origin;
import dev.semel.internal.key.KeyCodec;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.Immutability;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A table that the instance holds whole, by decoded keys. Each row that it gives is the caller's to
 * change.
 */
public final class LookupView extends AbstractMap<Object, Object> {
  /** A row of which each lookup needs an object of its own. */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  private record Encoded(Header[] headers, byte[] value) {}

  /** A row that could not be decoded. Each lookup tries again, since a serde's fault may pass. */
  private record Bad(Encoded row, Origin origin) {}

  private final TopicSpec table;
  private final KeyCodec keys;
  private final String subject;
  private final Map<ByteBuffer, Object> rows;
  private final Map<ByteBuffer, Object> spellings;
  private final Map<ByteBuffer, Object> strays;

  public LookupView(TopicSpec table, OperatorContext context) {
    this.table = table;
    this.keys = new KeyCodec(table.name(), table.keys());
    this.subject = "the key for the table " + table.name();
    this.rows = context.task().pipeline.table(table.name());
    this.spellings = context.task().pipeline.table(spellingsOf(table.name()));
    this.strays = context.task().pipeline.table(straysOf(table.name()));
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

  /** Likewise, for the one that has each {@link #spelling}. Plain keys are their own identities. */
  public static String spellingsOf(String topic) {
    return "keys of " + topic;
  }

  /** Returns what a key can be decoded from. */
  public static Object spelling(Header[] headers, byte[] key) {
    return new Encoded(headers, key);
  }

  @Override
  public @Nullable Object get(@Nullable Object key) {
    byte[] identity = identityOf(key);
    Object row = identity == null ? null : rows.get(ByteBuffer.wrap(identity));
    if (row == null && identity != null) {
      checkNoStrays("it finds no row in its lookup table");
    }
    return row == null ? null : decoded(row);
  }

  @Override
  public boolean containsKey(@Nullable Object key) {
    return get(key) != null;
  }

  @Override
  public Set<Entry<Object, Object>> entrySet() {
    return new Rows<>(entry -> entry);
  }

  @Override
  public Set<Object> keySet() {
    return new Rows<>(Entry::getKey) {
      @Override
      public boolean contains(@Nullable Object key) {
        return containsKey(key);
      }
    };
  }

  @Override
  public Collection<Object> values() {
    return Collections.unmodifiableCollection(new Rows<>(Entry::getValue));
  }

  /** Some part of each row. Their number may change during a stream. */
  private class Rows<T> extends AbstractSet<T> {
    private final Function<Entry<Object, Object>, T> part;

    Rows(Function<Entry<Object, Object>, T> part) {
      this.part = part;
    }

    @Override
    public Iterator<T> iterator() {
      checkNoStrays("it needs all of its lookup table");
      return rows.entrySet().stream()
          .flatMap(row -> Stream.ofNullable(entryOf(row)))
          .map(part)
          .iterator();
    }

    @Override
    public int size() {
      checkNoStrays("it needs all of its lookup table");
      return rows.size();
    }

    @Override
    public Spliterator<T> spliterator() {
      return Spliterators.spliteratorUnknownSize(iterator(), 0);
    }
  }

  /** Returns null for a row that has just been deleted. */
  private @Nullable Entry<Object, Object> entryOf(Entry<ByteBuffer, Object> row) {
    Object spelled =
        keys.plain()
            ? new Encoded(RecordContext.NO_HEADERS, PackedBytes.rest(row.getKey().duplicate()))
            : spellings.get(row.getKey());
    Object value = decoded(row.getValue());
    return spelled instanceof Encoded key && value != null
        ? Map.entry(requireNonNull(table.decodeKey(key.headers, key.value.clone())), value)
        : null;
  }

  private @Nullable Object decoded(Object row) {
    return row instanceof Encoded encoded
        ? decode(encoded)
        : row instanceof Bad bad ? decodeAgain(bad) : row;
  }

  private void checkNoStrays(String need) {
    Object fault = strays.isEmpty() ? null : strays.values().stream().findFirst().orElse(null);
    if (fault != null) {
      throw new Rejection(need + ", where " + fault);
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
