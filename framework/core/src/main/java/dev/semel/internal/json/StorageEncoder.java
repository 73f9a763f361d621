package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.semel.internal.json.direct.DirectJson;
import dev.semel.internal.json.direct.RecordCheck;
import dev.semel.internal.json.jackson.Purpose;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.List;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/**
 * Writes a value that Semel will read again, or refuses it. Unless its {@link Declaration} proves
 * that it reads back, it is read back and compared. Thread-safe.
 */
final class StorageEncoder implements Encoder {
  private final Class<?> type;
  private final Mapping mapping;
  private final ObjectReader reader;
  private final Documents checked;
  private final @Nullable Documents unchecked;
  private final @Nullable String fault;
  private final @Nullable DirectJson direct;
  private final @Nullable RecordCheck check;

  StorageEncoder(JavaType type, Mapping mapping, ObjectReader reader, @Nullable DirectJson direct) {
    Declaration declaration = new Declaration(type, mapping);
    this.type = type.getRawClass();
    this.mapping = mapping;
    this.reader = reader;
    this.checked = new Documents(type, mapping, null, direct);
    this.unchecked =
        declaration.provesRoundTrip()
            ? new Documents(type, mapping, Purpose.UNCHECKED, null)
            : null;
    this.fault = declaration.fault();
    this.direct = direct;
    this.check = direct == null || unchecked != null ? null : direct.check();
  }

  @Override
  public byte[] encode(Object value) throws JsonProcessingException {
    if (direct != null && (unchecked != null || (check != null && check.passes(value)))) {
      byte[] plain = direct.write(value);
      if (plain != null) {
        return plain;
      }
    }
    // Jackson writes a whole document by its declared type, and so would not notice such a list.
    boolean authorsList = value instanceof List && !ClassUtil.isJDKClass(value.getClass());
    if (unchecked != null && !authorsList) {
      try {
        return unchecked.encode(value);
      } catch (JsonMappingException e) {
        return encodeChecked(value); // It holds what the proof does not cover.
      }
    }
    return encodeChecked(value);
  }

  /** Returns why the type, or else the sample, cannot be stored; or null. */
  @Nullable String objectionTo(@Nullable Object sample) {
    if (fault != null) {
      return refusal(fault);
    }
    try {
      if (sample != null) {
        encodeChecked(sample);
      }
      return null;
    } catch (SerializationException e) {
      return e.getMessage();
    } catch (JsonProcessingException e) {
      return JsonErrors.describeWriting(e, type);
    }
  }

  private byte[] encodeChecked(Object value) throws JsonProcessingException {
    byte[] json = checked.encode(value);
    Object copy = direct == null ? null : direct.read(json, 0, json.length);
    try {
      copy = copy != null ? copy : Parsing.read(reader, json);
    } catch (IOException e) {
      throw new SerializationException(
          refusal(
              JsonErrors.describe(e, type)
                  + ". Declare a record, a sealed type or a class with a constructor that takes nothing"),
          e);
    }
    Difference.Loss loss = Difference.between(mapping, value, copy);
    if (loss != null && copy != null && touch(copy)) {
      loss = Difference.between(mapping, value, copy);
    }
    if (loss != null) {
      Field field = loss.field();
      String place =
          field == null
              ? "it"
              : "the field " + field.getDeclaringClass().getSimpleName() + "." + field.getName();
      throw new SerializationException(refusal(place + " " + loss.what()));
    }
    return json;
  }

  /** Calls the copy's getters, as the value's were called, since they may fill a cache. */
  private boolean touch(Object copy) {
    try {
      checked.encode(copy);
      return true;
    } catch (JsonProcessingException e) {
      return false;
    }
  }

  private String refusal(String reason) {
    return type.getSimpleName() + " would not survive as JSON: " + reason;
  }
}
