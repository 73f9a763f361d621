package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.semel.SemelException;
import dev.semel.internal.json.direct.DirectJson;
import dev.semel.internal.json.jackson.StrictMapper;
import dev.semel.internal.model.InputBatch;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes one type as JSON. Thread-safe.
 *
 * <p>An author holds the serde for a topic's values. Where Semel uses it for something else, it
 * takes the form {@link #forKeys} or {@link #forStorage}. The three are equal, since a flow that
 * has one has them all.
 */
public final class JsonSerde<T>
    implements Serde<T>, Serializer<T>, Deserializer<T>, InputBatch.InPlace<T> {
  private enum Use {
    VALUES,
    KEYS,
    STORAGE
  }

  /** By the class that was given, which is the type itself or a type token's. */
  private static final ClassValue<Map<Type, JsonSerde<?>>> STANDARD =
      new ClassValue<>() {
        @Override
        protected Map<Type, JsonSerde<?>> computeValue(Class<?> given) {
          return new ConcurrentHashMap<>();
        }
      };

  private final JavaType declared;
  private final Class<T> type;
  private final ObjectMapper given;
  private final Mapping mapping;
  private final Use use;
  private final ObjectReader reader;
  private final Encoder encoder;
  private final @Nullable DirectJson direct;

  /** Shared by the forms of one serde. */
  private final Map<Use, JsonSerde<T>> forms;

  @SuppressWarnings("unchecked") // The factories tie the type to T.
  private JsonSerde(
      JavaType declared,
      ObjectMapper given,
      Mapping mapping,
      Use use,
      Map<Use, JsonSerde<T>> forms) {
    Mapping own = use == Use.STORAGE ? mapping.stored() : mapping;
    this.declared = declared;
    this.type = (Class<T>) declared.getRawClass();
    this.given = given;
    this.mapping = mapping;
    this.use = use;
    this.forms = forms;
    this.reader = own.mapper.readerFor(declared);
    this.direct = directOf(declared, own, use == Use.STORAGE);
    this.encoder =
        switch (use) {
          case VALUES -> new Documents(declared, own, null, direct);
          case KEYS -> new KeyEncoder(declared, own, reader, direct);
          case STORAGE -> new StorageEncoder(declared, own, reader, direct);
        };
  }

  static @Nullable DirectJson directOf(JavaType type, Mapping mapping, boolean stored) {
    return mapping.isStandard()
        ? DirectJson.of(type, stored, part -> !mapping.fieldsOf(part).unseen().isEmpty())
        : null;
  }

  private static <T> JsonSerde<T> make(Type type, ObjectMapper given, Mapping mapping) {
    JsonSerde<T> serde =
        new JsonSerde<T>(
            given.constructType(type), given, mapping, Use.VALUES, new ConcurrentHashMap<>());
    serde.forms.put(Use.VALUES, serde);
    return serde;
  }

  public static <T> Serde<T> of(Class<T> type) {
    return standard(type, type);
  }

  public static <T> Serde<T> of(TypeReference<T> token) {
    return standard(token.getClass(), token.getType());
  }

  public static <T> Serde<T> of(Type type, ObjectMapper authors) {
    return make(type, authors, Mapping.of(authors));
  }

  @SuppressWarnings("unchecked") // Each serde is filed under its own type.
  private static <T> Serde<T> standard(Class<?> given, Type type) {
    return (Serde<T>)
        STANDARD
            .get(given)
            .computeIfAbsent(type, missing -> make(type, StrictMapper.INSTANCE, Mapping.STANDARD));
  }

  /** Returns the form that gives equal keys equal bytes. Any other serde is returned as it is. */
  public static <T> Serde<T> forKeys(Serde<T> serde) {
    return serde instanceof JsonSerde<T> json ? json.form(Use.KEYS) : serde;
  }

  /**
   * Returns the form for values that Semel will read again, which refuses those that would not come
   * back as they are. Any other serde is returned as it is.
   */
  public static <T> Serde<T> forStorage(Serde<T> serde) {
    return serde instanceof JsonSerde<T> json ? json.form(Use.STORAGE) : serde;
  }

  private JsonSerde<T> form(Use wanted) {
    return wanted == use
        ? this
        : forms.computeIfAbsent(
            wanted, missing -> new JsonSerde<>(declared, given, mapping, wanted, forms));
  }

  /** Throws if a serde is one of these, and its type or the sample would not read back. */
  public static void checkStorable(String subject, Serde<?> serde, @Nullable Object sample) {
    if (forStorage(serde) instanceof JsonSerde<?> json) {
      String objection = ((StorageEncoder) json.encoder).objectionTo(sample);
      if (objection != null) {
        throw new SemelException("%s cannot hold its values. %s.".formatted(subject, objection));
      }
    }
  }

  @Override
  public byte @Nullable [] serialize(String topic, @Nullable T value) {
    if (value == null) {
      return null;
    }
    try {
      return encoder.encode(value);
    } catch (JsonProcessingException e) {
      throw new SerializationException(JsonErrors.describeWriting(e, type), e);
    }
  }

  /** Returns an object's JSON, or null if it is not of this serde's type. */
  public @Nullable String textOf(Object value) {
    byte[] json = type.isInstance(value) ? form(Use.VALUES).serialize("", type.cast(value)) : null;
    return json == null ? null : new String(json, StandardCharsets.UTF_8);
  }

  @Override
  public @Nullable T deserialize(String topic, byte @Nullable [] bytes) {
    return bytes == null ? null : read(bytes, 0, bytes.length);
  }

  @Override
  public T read(byte[] bytes, int from, int toExclusive) {
    T value = direct == null ? null : type.cast(direct.read(bytes, from, toExclusive));
    if (value != null) {
      return value;
    }
    try {
      // Given a range of UTF-16, Jackson reads past its end.
      value =
          Parsing.read(
              reader,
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
    return JsonShape.of(declared, mapping, use != Use.KEYS);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JsonSerde<?> json
        && declared.equals(json.declared)
        && given.equals(json.given);
  }

  @Override
  public int hashCode() {
    return declared.hashCode();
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
