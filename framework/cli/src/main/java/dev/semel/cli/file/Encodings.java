package dev.semel.cli.file;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells the Unicode encodings apart. The others are never guessed: almost any bytes are valid in
 * each of them, and a wrong guess would stay in the topic for good.
 */
final class Encodings {
  private record Mark(String bytes, String charset) {}

  /** UTF-32LE comes first because its mark begins with that of UTF-16LE. */
  private static final List<Mark> MARKS =
      List.of(
          new Mark("\377\376\0\0", "UTF-32LE"),
          new Mark("\0\0\376\377", "UTF-32BE"),
          new Mark("\377\376", "UTF-16LE"),
          new Mark("\376\377", "UTF-16BE"),
          new Mark("\357\273\277", "UTF-8"));

  private Encodings() {}

  /** Returns the encoding of {@code bytes}, and consumes their byte order mark if they have one. */
  static Charset detect(InputStream bytes, @Nullable Charset given) throws IOException {
    String head = FileBytes.head(bytes);
    for (Mark mark : MARKS) {
      if (head.startsWith(mark.bytes())) {
        bytes.skipNBytes(mark.bytes().length());
        return Charset.forName(mark.charset());
      }
    }
    if (given != null) {
      return given;
    }
    // In UTF-16, every other byte of ASCII text is zero.
    int[] zeros = new int[2];
    for (int i = 0; i < head.length(); i++) {
      zeros[i % 2] += head.charAt(i) == 0 ? 1 : 0;
    }
    int most = head.length() / 4;
    if ((zeros[0] > most) != (zeros[1] > most)) {
      return zeros[0] > most ? UTF_16BE : UTF_16LE;
    }
    return UTF_8;
  }
}
