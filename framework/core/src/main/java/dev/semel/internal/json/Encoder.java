package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonProcessingException;

/** Writes the values of one type, for one use. */
interface Encoder {
  byte[] encode(Object value) throws JsonProcessingException;
}
