package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.semel.internal.json.flat.FlatWriter;

/** Writes through Jackson what the {@link FlatWriter} does not take. */
interface Encoder {
  byte[] encode(Object value) throws JsonProcessingException;
}
