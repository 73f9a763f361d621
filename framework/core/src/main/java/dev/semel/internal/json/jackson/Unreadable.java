package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonMappingException;

/**
 * Semel's own objection to a part of a document. The message says it of a field, and quotes none.
 */
public final class Unreadable extends JsonMappingException {
  private static final long serialVersionUID = 1L;

  public Unreadable(JsonParser parser, String predicate) {
    super(parser, predicate);
  }
}
