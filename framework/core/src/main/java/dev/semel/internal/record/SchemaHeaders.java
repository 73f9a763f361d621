package dev.semel.internal.record;

import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;

/**
 * The headers in which a registry's serde names the schema of a key or a value. A result keeps its
 * record's headers, but these would have a reader decode it by its input's schema.
 */
final class SchemaHeaders {
  /**
   * The group says whether it is of the key or the value. An author sets Apicurio's "schema" on
   * purpose.
   */
  private static final Pattern NAME =
      Pattern.compile("apicurio\\.(key|value)\\.(?!schema).*|__(key|value)_schema_id");

  private SchemaHeaders() {}

  /**
   * Precedes the encoding of the {@code part} "key" or "value". Bytes that pass through keep
   * theirs.
   */
  static void dropOutdated(Headers headers, String part, Object object) {
    for (Header header : headers.toArray()) {
      String name = header.key();
      if ((name.startsWith("apicurio.") || name.startsWith("__")) && !isRaw(object)) {
        Matcher known = NAME.matcher(name);
        if (known.matches() && part.equals(requireNonNullElse(known.group(1), known.group(2)))) {
          headers.remove(name);
        }
      }
    }
  }

  private static boolean isRaw(Object object) {
    return object instanceof byte[] || object instanceof ByteBuffer || object instanceof Bytes;
  }
}
