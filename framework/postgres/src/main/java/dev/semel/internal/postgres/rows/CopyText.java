package dev.semel.internal.postgres.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.sink.RowChange;
import dev.semel.internal.state.ByteWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The text format of {@code COPY}, in UTF-8. Tabs part the fields, and a line feed ends the row. A
 * backslash escapes those, and a backslash with {@code N} is null.
 */
public final class CopyText {
  static final byte END_OF_ROW = '\n';
  private static final byte SEPARATOR = '\t';
  private static final byte ESCAPE = '\\';
  private static final String ESCAPED = "\\\t\n\r";
  private static final String LETTERS = "\\tnr";

  private CopyText() {}

  /** Throws a {@link Rejection} for text that would not come back as it is. */
  static void write(String column, @Nullable String text, boolean first, ByteWriter out) {
    if (!first) {
      out.put(SEPARATOR);
    }
    if (text == null) {
      out.put(ESCAPE).put('N');
      return;
    }
    byte[] bytes = text.getBytes(UTF_8);
    int done = 0;
    for (int i = 0; i < bytes.length; i++) {
      byte next = bytes[i];
      if (next == ESCAPE || (next >= 0 && next <= '\r')) {
        int escape = ESCAPED.indexOf(next);
        if (next == 0) {
          throw refusal(column, "the character NUL, which PostgreSQL cannot store");
        } else if (escape >= 0) {
          out.putRaw(bytes, done, i).put(ESCAPE).put(LETTERS.charAt(escape));
          done = i + 1;
        }
      }
    }
    if (!Texts.wellFormed(text)) {
      throw refusal(column, "half of a surrogate pair, which UTF-8 cannot hold");
    }
    out.putRaw(bytes, done, bytes.length);
  }

  private static Rejection refusal(String column, String what) {
    return new Rejection("its text for the column %s has %s".formatted(column, what))
        .within(Rejection.Scope.NO_RETRY);
  }

  public static List<@Nullable String> fieldsOf(RowChange row) {
    List<@Nullable String> fields = new ArrayList<>();
    for (int from = row.from(); from < row.toExclusive(); ) {
      int end = endOfField(row.bytes(), from);
      fields.add(textOf(row.bytes(), from, end));
      from = end + 1;
    }
    return fields;
  }

  /** Returns the bytes of a row's first so many fields. */
  public static ByteBuffer keyOf(RowChange row, int fields) {
    int end = row.from() - 1;
    for (int i = 0; i < fields; i++) {
      end = endOfField(row.bytes(), end + 1);
    }
    return ByteBuffer.wrap(row.bytes(), row.from(), end - row.from());
  }

  /** Returns whether the text of any field, or of an array's element, may end with a space. */
  public static boolean hasTrailingSpace(RowChange row) {
    byte[] bytes = row.bytes();
    for (int i = row.from() + 1; i < row.toExclusive(); i++) {
      if (bytes[i - 1] == ' '
          && (bytes[i] == SEPARATOR || bytes[i] == END_OF_ROW || bytes[i] == '"')) {
        return true;
      }
    }
    return false;
  }

  private static int endOfField(byte[] bytes, int from) {
    int end = from;
    while (bytes[end] != SEPARATOR && bytes[end] != END_OF_ROW) {
      end++;
    }
    return end;
  }

  private static @Nullable String textOf(byte[] bytes, int from, int toExclusive) {
    String text = new String(bytes, from, toExclusive - from, UTF_8);
    if (text.indexOf(ESCAPE) < 0) {
      return text;
    }
    if (text.equals("\\N")) {
      return null;
    }
    StringBuilder plain = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      plain.append(next == ESCAPE ? ESCAPED.charAt(LETTERS.indexOf(text.charAt(++i))) : next);
    }
    return plain.toString();
  }
}
