package dev.semel.internal.async;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.record.RecordContext;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One try of one record's call.
 *
 * @param identity is the same for every try, and for no other call
 */
public record Attempt(RecordContext record, @Nullable Object value, int number, String identity) {
  /** It reaches other systems, so how it is made can never change. */
  public String idempotencyKey() {
    return UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString();
  }
}
