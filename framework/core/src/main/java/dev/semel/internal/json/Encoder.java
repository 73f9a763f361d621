package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonProcessingException;

/** Writes through Jackson what the {@link FlatWriter} does not take. */
interface Encoder {
  byte[] encode(Object value) throws JsonProcessingException;
}
