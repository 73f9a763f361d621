package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a document through Jackson. Its parser of bytes refuses a name with half of a surrogate
 * pair, though its writer escapes one, as JSON allows. Its parser of characters reads that.
 */
final class Parsing {
  private static final Pattern ESCAPED_SURROGATE = Pattern.compile("\\\\u[dD][89a-fA-F]");

  private Parsing() {}

  @SuppressWarnings("TypeParameterUnusedInFormals") // The reader has the type.
  static <T> @Nullable T read(ObjectReader reader, byte[] json) throws IOException {
    try {
      return reader.readValue(json);
    } catch (IOException inBytes) {
      if (!isOfSyntax(inBytes)) {
        throw inBytes;
      }
      String text = new String(json, UTF_8);
      if (!ESCAPED_SURROGATE.matcher(text).find() || !Arrays.equals(text.getBytes(UTF_8), json)) {
        throw inBytes;
      }
      try {
        return reader.readValue(text);
      } catch (IOException inText) {
        throw isOfSyntax(inText) ? inBytes : inText; // Only the first has an offset in bytes.
      }
    }
  }

  private static boolean isOfSyntax(IOException failure) {
    return failure instanceof JsonParseException
        || failure.getCause() instanceof JsonParseException;
  }
}
