package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.semel.internal.model.InputBatch;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Reads and writes one type as JSON. Thread-safe. */
public final class JsonSerde<T>
    implements Serde<T>, Serializer<T>, Deserializer<T>, InputBatch.InPlace<T> {
  private static final ClassValue<JsonSerde<?>> BY_TYPE =
      new ClassValue<>() {
        @Override
        protected JsonSerde<?> computeValue(Class<?> type) {
          return new JsonSerde<>(type);
        }
      };

  private final Class<T> type;
  private final ObjectReader reader;
  private final ObjectWriter writer;
  private final @Nullable FlatRecord flat;
  private final @Nullable Scalar scalar;

  private JsonSerde(Class<T> type) {
    this.type = type;
    this.reader = StrictMapper.INSTANCE.readerFor(type);
    this.writer = StrictMapper.INSTANCE.writerFor(type);
    this.scalar = type.isPrimitive() ? null : Scalar.of(type);
    this.flat = FlatRecord.of(type, StrictMapper.INSTANCE);
  }

  @SuppressWarnings("unchecked") // Each serde is filed under its own type.
  public static <T> Serde<T> of(Class<T> type) {
    return (Serde<T>) BY_TYPE.get(type);
  }

  @Override
  public byte @Nullable [] serialize(String topic, @Nullable T value) {
    if (value == null) {
      return null;
    }
    byte[] plain =
        flat != null
            ? FlatWriter.write(flat, value)
            : scalar != null ? FlatWriter.write(value) : null;
    if (plain != null) {
      return plain;
    }
    try {
      return writer.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new SerializationException(
          type.getSimpleName() + " cannot be written as JSON: " + e.getOriginalMessage(), e);
    }
  }

  @Override
  public @Nullable T deserialize(String topic, byte @Nullable [] bytes) {
    return bytes == null ? null : read(bytes, 0, bytes.length);
  }

  @Override
  public T read(byte[] bytes, int from, int toExclusive) {
    T value =
        type.cast(
            flat != null
                ? FlatReader.read(flat, bytes, from, toExclusive)
                : scalar != null ? FlatReader.read(scalar, bytes, from, toExclusive) : null);
    if (value != null) {
      return value;
    }
    try {
      // Given a range of UTF-16, Jackson reads past its end.
      value =
          reader.readValue(
              toExclusive - from == bytes.length
                  ? bytes
                  : Arrays.copyOfRange(bytes, from, toExclusive));
    } catch (IOException e) {
      throw new SerializationException(JsonErrors.describe(e, type), e);
    }
    if (value == null) {
      throw new SerializationException("the JSON is null, not a " + type.getSimpleName());
    }
    return value;
  }

  /** Returns the kind of value at each path of its documents; see {@link JsonShape}. */
  public Map<String, String> shape() {
    return JsonShape.of(type);
  }

  @Override
  public Serializer<T> serializer() {
    return this;
  }

  @Override
  public Deserializer<T> deserializer() {
    return this;
  }

  @Override
  public void configure(Map<String, ?> settings, boolean forKeys) {}

  @Override
  public void close() {}
}
