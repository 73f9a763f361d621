package dev.semel.internal.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.apache.kafka.common.utils.Bytes;

/**
 * Strings as keys. The JDK's UTF-8 writes each unpaired surrogate as a question mark, which makes
 * different strings equal. Cutting a string through an emoji leaves such a surrogate.
 */
public final class Texts {
  private static final int MAX_SHOWN_BYTES = 80;

  private Texts() {}

  /** Returns whether UTF-8 can hold the string. */
  public static boolean wellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return text.codePoints().noneMatch(Texts::isUnpaired);
      }
    }
    return true;
  }

  /** Returns UTF-8, in which an unpaired surrogate has the three bytes of its code point. */
  public static byte[] losslessBytes(String text) {
    if (wellFormed(text)) {
      return text.getBytes(UTF_8);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int point : text.codePoints().toArray()) {
      if (isUnpaired(point)) {
        bytes.write(0xE0 | (point >> 12));
        bytes.write(0x80 | ((point >> 6) & 0x3F));
        bytes.write(0x80 | (point & 0x3F));
      } else {
        bytes.writeBytes(Character.toString(point).getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  private static boolean isUnpaired(int codePoint) {
    return codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
  }

  /** Returns the start of a serialized key, in quotes, for a message. */
  public static String printable(byte[] key) {
    String text = Bytes.wrap(Arrays.copyOf(key, Math.min(key.length, MAX_SHOWN_BYTES))).toString();
    return "'" + text + (key.length > MAX_SHOWN_BYTES ? "...'" : "'");
  }
}
