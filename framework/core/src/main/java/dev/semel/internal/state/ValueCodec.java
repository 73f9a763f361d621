package dev.semel.internal.state;

import dev.semel.internal.failure.SerdeCalls;
import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.Formats;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.Rejection;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Turns one state's objects into stored values and back.
 *
 * <p>A stored value is a format byte and the serde's bytes. Format 1 is just that. In format 2 the
 * headers that the serde added, such as a schema id, stand between the two. A state beyond its
 * first version puts the byte 3 and its version before either.
 */
public final class ValueCodec {
  private static final byte PLAIN = 1;
  private static final byte WITH_HEADERS = 2;
  private static final byte VERSIONED = 3;

  /** A serializer of Semel's own, which lays a value out where it is told to. */
  public interface Writing<T> extends Serializer<T> {
    void write(T value, ByteWriter out);

    @Override
    default byte[] serialize(String topic, T value) {
      ByteWriter out = new ByteWriter();
      write(value, out);
      return out.toArray();
    }
  }

  private static final int MAX_READ_AHEAD = 512;
  private static final int READ_AHEAD_BYTES = 1 << 20;

  private final String subject;
  private final String topic;
  private final int version;
  private final Map<Integer, Migration> migrations;
  private final Serializer<Object> serializer;
  private final Deserializer<?> deserializer;
  private final byte @Nullable [] initial;
  private final @Nullable Object initialObject;
  private final ByteWriter laidOut = new ByteWriter();
  private int lastEncodedBytes;
  private int readAhead = 8;

  /** The size of the largest values lately read. It rises at once, and falls slowly. */
  private long largeValueBytes;

  private Class<?> lastImmutable = String.class;

  /** {@code topic} is what the serde is told, and what a schema registry makes its subject of. */
  @SuppressWarnings("unchecked") // The public handles let in only the serde's own type.
  ValueCodec(
      String state,
      String topic,
      Serde<?> serde,
      @Nullable Object initial,
      int version,
      Map<Integer, Migration> migrations) {
    this.version = version;
    this.migrations = migrations;
    this.subject = "a value of the state '" + state + "'";
    this.topic = topic;
    this.serializer = (Serializer<Object>) JsonSerde.forStorage(serde).serializer();
    this.deserializer = JsonSerde.forStorage(serde).deserializer();
    this.initialObject = initial;
    this.initial = initial == null ? null : encode(initial);
  }

  /** Says what this codec encodes, for an error message. */
  String subject() {
    return subject;
  }

  /** Returns the stored form of what a value state holds until it is set. */
  byte @Nullable [] initial() {
    return initial;
  }

  /** Returns the initial value, as an object that the caller may change. */
  public Object fresh() {
    Object start = Objects.requireNonNull(initialObject);
    return mayChangeInPlace(start) ? decode(Objects.requireNonNull(initial)) : start;
  }

  /** Returns a guess at the stored size of a value that has not been encoded yet. */
  int likelyBytes() {
    return lastEncodedBytes;
  }

  /** Returns how many values to read from the store at once. */
  int readAhead() {
    return readAhead;
  }

  /** Lets reads grow while values are small, and keeps them near a megabyte when they are not. */
  void noteRead(int values, long bytes) {
    if (values > 0) {
      largeValueBytes = Math.max(bytes / values, largeValueBytes - largeValueBytes / 16);
    }
    long fitting = READ_AHEAD_BYTES / Math.max(1, Math.max(largeValueBytes, lastEncodedBytes));
    readAhead = (int) Math.max(1, Math.min(fitting, Math.min(MAX_READ_AHEAD, 2 * readAhead)));
  }

  boolean mayChangeInPlace(Object value) {
    Class<?> type = value.getClass();
    if (type != lastImmutable) {
      if (!Immutability.holdsFor(type)) {
        return true;
      }
      lastImmutable = type;
    }
    return false;
  }

  public byte[] encode(Object value) {
    byte[] stored = encodeBare(value);
    return version == 1
        ? stored
        : ByteBuffer.allocate(2 + stored.length)
            .put(VERSIONED)
            .put((byte) version)
            .put(stored)
            .array();
  }

  private byte[] encodeBare(Object value) {
    if (serializer instanceof Writing<Object> own) {
      own.write(value, laidOut.clear().put(PLAIN));
      lastEncodedBytes = laidOut.length();
      return laidOut.toArray();
    }
    Headers headers = new RecordHeaders();
    byte[] payload;
    try {
      payload = SerdeCalls.serialize(serializer, topic, headers, value);
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      throw new Rejection(subject + " cannot be encoded", e);
    }
    if (payload == null) {
      throw new Rejection(subject + " was encoded as null");
    }
    lastEncodedBytes = payload.length;
    Header[] added = headers.toArray();
    if (added.length == 0) {
      byte[] stored = new byte[1 + payload.length];
      stored[0] = PLAIN;
      System.arraycopy(payload, 0, stored, 1, payload.length);
      return stored;
    }
    ByteBuffer stored = ByteBuffer.allocate(1 + PackedBytes.size(added) + payload.length);
    PackedBytes.put(stored.put(WITH_HEADERS), added);
    return stored.put(payload).array();
  }

  public Object decode(byte[] stored) {
    int written = versionOf(stored);
    byte[] bare = isVersioned(stored) ? Arrays.copyOfRange(stored, 2, stored.length) : stored;
    return written == version ? decodeBare(bare, deserializer) : migrate(bare, written);
  }

  /** Returns the stored form of a value in a state of bytes. */
  public static byte[] stored(byte[] payload) {
    return ByteBuffer.allocate(1 + payload.length).put(PLAIN).put(payload).array();
  }

  /** Returns a view of the serde's bytes in a stored value. */
  public static ByteBuffer payloadOf(ByteBuffer stored) {
    ByteBuffer rest = stored.duplicate();
    byte format = rest.get();
    if (format == VERSIONED) {
      format = rest.position(rest.position() + 1).get();
    }
    if (format == WITH_HEADERS) {
      PackedBytes.getHeaders(rest);
    } else if (format != PLAIN) {
      throw Formats.unknown("a value of a state", format);
    }
    return rest.slice();
  }

  public static ByteBuffer payloadOf(byte[] stored) {
    return payloadOf(ByteBuffer.wrap(stored));
  }

  public boolean needsMigration(byte[] stored) {
    return versionOf(stored) != version;
  }

  private static int versionOf(byte[] stored) {
    return isVersioned(stored) ? Byte.toUnsignedInt(stored[1]) : 1;
  }

  private static boolean isVersioned(byte[] stored) {
    return stored.length > 2 && stored[0] == VERSIONED;
  }

  private Object migrate(byte[] bare, int written) {
    Migration migration = migrations.get(written);
    if (migration == null) {
      throw new Rejection(subject + " is of version " + written + ", which has no migration")
          .within(Rejection.Scope.NO_POLICY);
    }
    Object old = decodeBare(bare, JsonSerde.forStorage(migration.serde()).deserializer());
    try {
      // Through the serde, which shows a result of the wrong type here and not in a step.
      return decodeBare(
          encodeBare(Objects.requireNonNull(migration.function().apply(old), "It returned null")),
          deserializer);
    } catch (RuntimeException e) {
      throw new Rejection(subject + " cannot be migrated from version " + written, e)
          .within(Rejection.Scope.NO_POLICY);
    }
  }

  private Object decodeBare(byte[] stored, Deserializer<?> reader) {
    byte format = stored.length == 0 ? 0 : stored[0];
    if (format != PLAIN && format != WITH_HEADERS) {
      throw Formats.unknown(subject, format);
    }
    Object value;
    try {
      if (format == PLAIN && reader instanceof InputBatch.InPlace<?> own) {
        return own.read(stored, 1, stored.length);
      }
      Headers headers;
      int start = 1;
      if (stored[0] == WITH_HEADERS) {
        ByteBuffer rest = ByteBuffer.wrap(stored, 1, stored.length - 1);
        headers = new RecordHeaders(PackedBytes.getHeaders(rest));
        start = rest.position();
      } else {
        headers = new RecordHeaders();
      }
      byte[] payload = Arrays.copyOfRange(stored, start, stored.length);
      value = SerdeCalls.deserialize(reader, topic, headers, payload);
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      throw new Rejection(subject + " cannot be decoded", e).within(Rejection.Scope.NO_POLICY);
    }
    if (value == null) {
      throw new Rejection(subject + " was decoded as null").within(Rejection.Scope.NO_POLICY);
    }
    return value;
  }
}
