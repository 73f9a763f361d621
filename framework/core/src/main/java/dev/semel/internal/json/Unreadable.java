package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonMappingException;

/**
 * Semel's own objection to a part of a document. The message says it of a field, and quotes none.
 */
final class Unreadable extends JsonMappingException {
  private static final long serialVersionUID = 1L;

  Unreadable(JsonParser parser, String predicate) {
    super(parser, predicate);
  }
}
