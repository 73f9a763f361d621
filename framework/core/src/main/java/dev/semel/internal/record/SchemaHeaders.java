package dev.semel.internal.record;

import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;

/**
 * The headers in which a registry's serde names the schema of a key or a value. A result keeps its
 * record's headers, but these would have a reader decode it by its input's schema.
 */
final class SchemaHeaders {
  /** An author sets Apicurio's "schema" and "schemaType" on purpose. */
  private static final Pattern OF_KEY =
      Pattern.compile("apicurio\\.(key\\.(?!schema).*|protobuf\\.type\\.key)|__key_schema_id");

  private static final Pattern OF_VALUE =
      Pattern.compile("apicurio\\.(value\\.(?!schema).*|protobuf\\.type)|__value_schema_id");

  private SchemaHeaders() {}

  /**
   * Precedes the encoding of the {@code part} "key" or "value". Bytes that pass through keep
   * theirs.
   */
  static void dropOutdated(Headers headers, String part, Object object) {
    for (Header header : headers.toArray()) {
      String name = header.key();
      if ((name.startsWith("apicurio.") || name.startsWith("__"))
          && !isRaw(object)
          && (part.equals("key") ? OF_KEY : OF_VALUE).matcher(name).matches()) {
        headers.remove(name);
      }
    }
  }

  private static boolean isRaw(Object object) {
    return object instanceof byte[] || object instanceof ByteBuffer || object instanceof Bytes;
  }
}
