package dev.semel.internal.key;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields of a JSON key that its serde does not read. The decoded key says nothing of
 * their values, so one writer may give them another layout in each key. Not thread-safe.
 *
 * <p>A field is ignored if the key decodes alike whatever its value. That is tried once for each
 * layout, and holds for any serde and any naming of fields.
 */
final class IgnoredFields {
  private static final int MAX_LAYOUTS = 1_024;
  private static final JsonFactory JSON = new JsonFactory();

  /**
   * A key's layout in two parts.
   *
   * @param read the layout with a digit for each ignored value
   * @param ignored a digest of the layouts of those values, or null if there are none
   */
  record Split(JsonLayout read, @Nullable Long ignored) {
    static final Split NONE = new Split(JsonLayout.NONE, null);
  }

  private record Form(String shape, JsonLayout layout) {}

  /** Where a field's value is among the key's bytes. */
  private record Span(int from, int to) {}

  private final KeyCodec codec;
  private final Map<Form, Split> known = new HashMap<>();

  IgnoredFields(KeyCodec codec) {
    this.codec = codec;
  }

  Split split(Object key, String shape, Header[] headers, byte[] bytes) {
    JsonLayout layout = codec.layoutOf(bytes);
    if (layout.whole() == 0) {
      return Split.NONE;
    }
    if (known.size() == MAX_LAYOUTS) {
      known.clear();
    }
    return known.computeIfAbsent(
        new Form(shape, layout), form -> new Trial(key, shape, headers, bytes).split());
  }

  private final class Trial {
    private final Object key;
    private final String shape;
    private final Header[] headers;
    private final byte[] bytes;

    /** The outermost ones, in order. */
    private final List<Span> ignored = new ArrayList<>();

    Trial(Object key, String shape, Header[] headers, byte[] bytes) {
      this.key = key;
      this.shape = shape;
      this.headers = headers;
      this.bytes = bytes;
    }

    Split split() {
      try (JsonParser parser = JSON.createParser(bytes)) {
        // Only UTF-8 has offsets in bytes.
        if (parser.nextToken() != null && parser.currentTokenLocation().getByteOffset() >= 0) {
          visit(parser);
        }
      } catch (IOException e) {
        ignored.clear(); // The serde reads a dialect, so all of the layout counts.
      }
      long digest = Digest.EMPTY;
      for (Span value : ignored) {
        byte[] text = Arrays.copyOfRange(bytes, value.from, value.to);
        digest = Digest.add(digest ^ JsonLayout.of(text).whole(), ',');
      }
      return new Split(
          JsonLayout.of(replaced(ignored, '0')), ignored.isEmpty() ? null : Long.valueOf(digest));
    }

    /** Reads to the end of the current value, and returns whether all fields in it are ignored. */
    private boolean visit(JsonParser parser) throws IOException {
      boolean all = true;
      if (parser.isExpectedStartArrayToken()) {
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          all &= visit(parser);
        }
      } else if (parser.isExpectedStartObjectToken()) {
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          all &= visitField(parser);
        }
      }
      parser.finishToken();
      return all;
    }

    private boolean visitField(JsonParser parser) throws IOException {
      // A map's entries are read, and may have new names in every key.
      boolean entry = shape.contains('"' + parser.currentName() + "\":");
      parser.nextToken();
      int from = (int) parser.currentTokenLocation().getByteOffset();
      int before = ignored.size();
      if (!visit(parser) || entry) {
        return false;
      }
      Span value = new Span(from, (int) parser.currentLocation().getByteOffset());
      if (!decodesAlike(value, '0') || !decodesAlike(value, '1')) {
        return false;
      }
      ignored.subList(before, ignored.size()).clear();
      ignored.add(value);
      return true;
    }

    private boolean decodesAlike(Span value, char digit) {
      return KeyForm.same(key, codec.tryDecode(headers, replaced(List.of(value), digit)));
    }

    private byte[] replaced(List<Span> values, char digit) {
      ByteArrayOutputStream out = new ByteArrayOutputStream(bytes.length);
      int at = 0;
      for (Span value : values) {
        out.write(bytes, at, value.from - at);
        out.write(digit);
        at = value.to;
      }
      out.write(bytes, at, bytes.length - at);
      return out.toByteArray();
    }
  }
}
