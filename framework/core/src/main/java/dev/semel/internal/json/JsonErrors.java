package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.exc.StreamReadException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import dev.semel.internal.json.jackson.Unreadable;
import java.io.IOException;
import java.util.Map;

/**
 * Says why JSON could not be read or written, without quoting it: Jackson's own messages hold
 * values, which may be private.
 */
final class JsonErrors {
  private static final int MAX_PATH_CHARS = 200;

  private JsonErrors() {}

  static String describe(IOException failure, Class<?> type) {
    String path = failure instanceof JsonMappingException mapping ? path(mapping) : "";
    String subject = path.isEmpty() ? "the JSON" : "the field '" + path + "'";
    Throwable cause =
        failure instanceof JsonMappingException
                && failure.getCause() instanceof JsonProcessingException inner
            ? inner
            : failure;
    if (cause instanceof Unreadable own) {
      return subject + " " + own.getOriginalMessage();
    }
    if (cause instanceof StreamConstraintsException limit) {
      return "the JSON exceeds a limit: "
          + limit.getOriginalMessage().replaceAll(", from `.*`", "");
    }
    if (cause instanceof InputCoercionException range) {
      return subject + " is out of range for " + name(range.getTargetType());
    }
    if (cause instanceof StreamReadException syntax) {
      JsonLocation at = syntax.getLocation();
      return "it is not valid JSON" + (at == null ? "" : ", near byte " + at.getByteOffset());
    }
    if (cause instanceof ValueInstantiationException refused) {
      return "the constructor of %s threw %s"
          .formatted(name(refused.getType().getRawClass()), refused.getCause());
    }
    if (cause instanceof InvalidDefinitionException definition) {
      return path.isEmpty()
          ? definition.getOriginalMessage()
          : subject + " has a type that cannot be read: " + definition.getOriginalMessage();
    }
    if (cause instanceof MismatchedInputException mismatch) {
      String original = mismatch.getOriginalMessage();
      if (original.startsWith("Trailing token")) {
        return "text follows the JSON value";
      }
      if (original.startsWith("No content")) {
        return "it is empty";
      }
      if (original.startsWith("Cannot map `null`")) {
        return subject + " is missing or null";
      }
      Class<?> wanted = mismatch.getTargetType();
      return subject + " is not a valid " + name(wanted == null ? type : wanted);
    }
    return subject + " cannot be read as " + name(type);
  }

  static String describeWriting(JsonProcessingException failure, Class<?> type) {
    String path = failure instanceof JsonMappingException mapping ? path(mapping) : "";
    return "%s cannot be written as JSON%s: %s"
        .formatted(
            name(type),
            path.isEmpty() ? "" : ", at the field '" + path + "'",
            failure.getOriginalMessage());
  }

  private static String name(Class<?> type) {
    return type.getSimpleName();
  }

  private static String path(JsonMappingException mapping) {
    StringBuilder path = new StringBuilder();
    for (JsonMappingException.Reference step : mapping.getPath()) {
      if (path.length() > MAX_PATH_CHARS) {
        return path + "...";
      }
      if (step.getFieldName() == null) {
        path.append('[').append(step.getIndex()).append(']');
      } else {
        // A map's keys are data, unlike a record's field names.
        path.append(path.isEmpty() ? "" : ".")
            .append(step.getFrom() instanceof Map ? "*" : step.getFieldName());
      }
    }
    return path.toString();
  }
}
