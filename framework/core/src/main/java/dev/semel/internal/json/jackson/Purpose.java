package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializerProvider;

/** What a writer can ask of the serializers that Semel adds to Jackson's. */
public enum Purpose {
  /** Add nothing: no private field, and no subtype's name. */
  BARE,

  /** Add no private field, but where a class has nothing else. */
  PROBING,

  /** Fail on a set or a map that may not read back, since no one will check. */
  UNCHECKED;

  public ObjectWriter of(ObjectWriter writer) {
    return writer.withAttribute(this, true);
  }

  public boolean holdsIn(SerializerProvider provider) {
    return provider.getAttribute(this) != null;
  }
}
