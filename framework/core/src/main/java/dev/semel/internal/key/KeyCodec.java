package dev.semel.internal.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.failure.SerdeCalls;
import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.Rejection;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** One topic's key serde, and what is known of it. Thread-safe if the serde is. */
public final class KeyCodec {
  static final Header[] NO_HEADERS = {};

  /** Each has one way to write a key, and writes different keys differently. */
  private static final Set<Class<?>> PLAIN =
      Set.of(
          Serdes.LongSerde.class,
          Serdes.IntegerSerde.class,
          Serdes.ShortSerde.class,
          Serdes.DoubleSerde.class,
          Serdes.FloatSerde.class,
          Serdes.BooleanSerde.class,
          Serdes.ByteArraySerde.class,
          Serdes.ByteBufferSerde.class,
          Serdes.BytesSerde.class,
          Serdes.VoidSerde.class);

  private static final String PROBE = "é€";

  final String topic;
  final Serde<?> serde;
  private final boolean utf8;
  private final boolean plain;
  private final boolean json;
  private final boolean opaque;

  public KeyCodec(String topic, Serde<?> serde) {
    this.topic = topic;
    this.serde = serde;
    this.utf8 = isUtf8(serde);
    this.plain = utf8 || PLAIN.contains(serde.getClass());
    this.json = serde instanceof JsonSerde;
    this.opaque = !plain && !json && serde.getClass() != Serdes.UUIDSerde.class;
  }

  /** Returns whether it is Kafka's string serde, and has not been given another encoding. */
  public static boolean isUtf8(Serde<?> serde) {
    if (serde.serializer() instanceof StringSerializer writer
        && serde.deserializer() instanceof StringDeserializer reader
        && writer.getClass() == StringSerializer.class
        && reader.getClass() == StringDeserializer.class) {
      byte[] bytes = PROBE.getBytes(UTF_8);
      return Arrays.equals(writer.serialize("", PROBE), bytes)
          && PROBE.equals(reader.deserialize("", bytes));
    }
    return false;
  }

  /** Returns whether keys are equal just when their bytes are. */
  public boolean plain() {
    return plain;
  }

  /** Returns whether the serde is the author's, which may use headers or call a registry. */
  public boolean opaque() {
    return opaque;
  }

  /** Returns whether the deserializer is given a record's headers, and so may need them. */
  boolean takesHeaders() {
    try {
      return opaque
          && serde
                  .deserializer()
                  .getClass()
                  .getMethod("deserialize", String.class, Headers.class, byte[].class)
                  .getDeclaringClass()
              != Deserializer.class;
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("Every deserializer has that method", e);
    }
  }

  /** Returns whether the serde is sure to write equal keys alike, as no set or map has a say. */
  boolean writesOneWay() {
    // The shape of this form has the private fields and the members of sealed types too.
    return JsonSerde.forStorage(serde) instanceof JsonSerde<?> typed
        ? Collections.disjoint(typed.shape().values(), List.of("list", "map", "any"))
        : !opaque;
  }

  boolean sameSerdeAs(KeyCodec other) {
    return serde.equals(other.serde)
        || (!opaque
            && !other.opaque
            && !json
            && serde.serializer().getClass() == other.serde.serializer().getClass());
  }

  @SuppressWarnings("unchecked") // Flow's signatures match a topic's types to the key's.
  Serializer<Object> serializer() {
    return (Serializer<Object>) serde.serializer();
  }

  Object decode(Header[] headers, byte[] bytes) {
    return requireNonNull(
        SerdeCalls.deserialize(
            serde.deserializer(), topic, new RecordHeaders(headers), bytes.clone()),
        "The serde returned null");
  }

  /** Returns null if the serde cannot read the bytes with these headers. */
  @Nullable Object tryDecode(Header[] headers, byte[] bytes) {
    try {
      return decode(headers, bytes);
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      return null;
    }
  }

  /** Returns null if the serde cannot write the key, as one that was made only to read cannot. */
  byte @Nullable [] tryEncode(Object key) {
    try {
      return SerdeCalls.serialize(serializer(), topic, new RecordHeaders(), key);
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      return null;
    }
  }

  /**
   * Returns the form of a key that was just decoded from these bytes, or null if it has none that
   * the bytes decide.
   */
  @Nullable KeyForm formOf(Object key, Header[] headers, byte[] bytes) {
    KeyForm form = KeyForm.of(key);
    // A constructor may fill a field from a clock or a counter.
    return form == null || !form.classes() || form.equals(KeyForm.of(decode(headers, bytes)))
        ? form
        : null;
  }

  JsonLayout layoutOf(byte[] bytes) {
    return json || (opaque && JsonLayout.isObject(bytes)) ? JsonLayout.of(bytes) : JsonLayout.NONE;
  }

  /**
   * Returns the same bytes for all ways to write one key, for a table on the heap.
   *
   * @throws Rejection if the key cannot be decoded
   */
  public byte[] identityOf(Header[] headers, byte[] bytes) {
    try {
      Object key = decode(headers, bytes);
      if (plain) {
        return bytes;
      }
      KeyForm form = formOf(key, headers, bytes);
      return form != null
          ? Texts.losslessBytes(form.text())
          : requireNonNull(SerdeCalls.serialize(serializer(), topic, new RecordHeaders(), key));
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      throw new Rejection("its key " + Texts.printable(bytes) + " cannot be decoded", e);
    }
  }

  /**
   * Refuses a key that the serde has written as it would write another.
   *
   * @param subject what a message calls the key
   */
  public void checkReadsBack(String subject, Object key, Headers headers, byte[] bytes) {
    if (!readsBack(subject, key, headers, bytes)) {
      throw lossy(subject, key);
    }
  }

  private boolean readsBack(String subject, Object key, Headers headers, byte[] bytes) {
    if (utf8) {
      return Texts.wellFormed((String) key);
    }
    if (plain
        || (!opaque
            && (key instanceof String
                || key instanceof Long
                || key instanceof Integer
                || key instanceof UUID))) {
      return true;
    }
    try {
      return KeyForm.same(key, decode(headers.toArray(), bytes));
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      throw new Rejection(subject + " cannot be decoded again", e);
    }
  }

  /** Returns the failure of a key that does not read back. */
  public static Rejection lossy(String subject, Object key) {
    return new Rejection(
            key instanceof String text && !Texts.wellFormed(text)
                ? subject + " has an unpaired surrogate, which its encoding cannot hold"
                : "%s reads back as another %s, so different keys would become one. Have its serde write all of it"
                    .formatted(subject, key.getClass().getSimpleName()))
        .within(Rejection.Scope.NO_RETRY);
  }

  /**
   * Returns whether the serde would write a stored key as it is stored. The order of its sets is
   * lost in reading, so of such a key only the layout can be compared.
   */
  boolean wouldWrite(Object key, byte[] stored) {
    byte[] now = tryEncode(key);
    if (now == null || Arrays.equals(now, stored)) {
      return now != null;
    }
    KeyForm form = KeyForm.of(key);
    return form != null
        && form.unordered()
        && (form.shape() == null || layoutOf(now).equals(layoutOf(stored)));
  }
}
