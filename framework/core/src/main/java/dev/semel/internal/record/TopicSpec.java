package dev.semel.internal.record;

import dev.semel.internal.failure.SerdeCalls;
import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.key.KeyCodec;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.Rejection;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * A topic and its serdes, which never see a null.
 *
 * @param utf8Keys whether keys are plain UTF-8 strings, which need decoding only if a step asks
 */
public record TopicSpec(String name, Serde<?> keys, Serde<?> values, boolean utf8Keys) {
  /** Returns a copy for a serde, which may add headers of its own. */
  public static Headers editable(Header[] headers) {
    return headers.length == 0 ? new RecordHeaders() : new RecordHeaders(headers);
  }

  /** Returns a shuffle's topic with these serdes. Throws if its values could not be read again. */
  public TopicSpec asShuffle(String topic) {
    JsonSerde.checkStorable("The shuffle '" + name + "'", values, null);
    return new TopicSpec(topic, keys, JsonSerde.forStorage(values), utf8Keys);
  }

  public @Nullable Object decodeKey(Header[] headers, byte @Nullable [] bytes) {
    return decode("key", keys, headers, bytes);
  }

  public @Nullable Object decodeValue(Header[] headers, byte @Nullable [] bytes) {
    return decode("value", values, headers, bytes);
  }

  /** Spares a serde of Semel's own the copy that any other gets. The benchmark is q3. */
  public @Nullable Object decodeValue(InputBatch batch, int index) {
    if (values instanceof JsonSerde<?> json) {
      try {
        return batch.value(index, json);
      } catch (RuntimeException e) {
        throw undecodable("value", e);
      }
    }
    return decodeValue(batch.headers(index), batch.value(index));
  }

  /** Likewise, for the value that is left in a view of a batch. */
  @SuppressWarnings("ByteBufferBackingArray") // With its offset.
  public @Nullable Object decodeRest(Header[] headers, ByteBuffer view) {
    if (values instanceof JsonSerde<?> json) {
      int start = view.arrayOffset();
      try {
        return json.read(view.array(), start + view.position(), start + view.limit());
      } catch (RuntimeException e) {
        throw undecodable("value", e);
      }
    }
    return decodeValue(headers, PackedBytes.rest(view));
  }

  private static Rejection undecodable(String part, RuntimeException cause) {
    return new Rejection("its " + part + " cannot be decoded", cause);
  }

  public byte @Nullable [] encodeKey(Headers headers, @Nullable Object key) {
    byte[] bytes = encode("key", keys, headers, key);
    if (key instanceof String text && bytes != null && !keepsText(text, bytes)) {
      throw KeyCodec.lossy("the key for topic " + name, key);
    }
    return bytes;
  }

  /** Kafka's string serde writes what its encoding lacks as a question mark. */
  private boolean keepsText(String text, byte[] bytes) {
    return utf8Keys
        ? Texts.wellFormed(text)
        : keys.getClass() != Serdes.StringSerde.class
            || text.equals(decodeKey(RecordContext.NO_HEADERS, bytes));
  }

  public byte @Nullable [] encodeValue(Headers headers, @Nullable Object value) {
    return encode("value", values, headers, value);
  }

  private @Nullable Object decode(
      String part, Serde<?> serde, Header[] headers, byte @Nullable [] bytes) {
    if (bytes == null) {
      return null;
    }
    try {
      return SerdeCalls.deserialize(serde.deserializer(), name, editable(headers), bytes);
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      throw undecodable(part, e);
    }
  }

  @SuppressWarnings("unchecked") // Flow's signatures match a topic's types to the record's.
  private byte @Nullable [] encode(
      String part, Serde<?> serde, Headers headers, @Nullable Object object) {
    if (object == null) {
      return null;
    }
    SchemaHeaders.dropOutdated(headers, part, object);
    try {
      return SerdeCalls.serialize((Serializer<Object>) serde.serializer(), name, headers, object);
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      throw new Rejection("the " + part + " for topic " + name + " cannot be encoded", e);
    }
  }
}
