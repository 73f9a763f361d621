package dev.semel.cli.text;

/** Bounds text and spells out its control characters, so that it cannot drive a terminal. */
public final class Printable {
  private static final int MAX_QUOTED_CHARS = 60;
  private static final int MAX_LINE_CHARS = 2_000;

  private Printable() {}

  /** Returns a short form of a cell or a name, in quotes, to go inside a message. */
  public static String quoted(String text) {
    return "'" + shortened(text, MAX_QUOTED_CHARS) + "'";
  }

  /** Returns a whole message as one line. */
  public static String line(String text) {
    return shortened(text, MAX_LINE_CHARS);
  }

  /** Cuts out the middle, since a path ends in its file's name and a message in its advice. */
  public static String shortened(String text, int maxChars) {
    if (text.length() <= maxChars) {
      return escaped(text);
    }
    int half = maxChars / 2;
    return escaped(text.substring(0, half)) + "..." + escaped(text.substring(text.length() - half));
  }

  private static String escaped(String text) {
    StringBuilder shown = new StringBuilder();
    text.codePoints().forEach(codePoint -> shown.append(escaped(codePoint)));
    return shown.toString();
  }

  private static String escaped(int codePoint) {
    return switch (codePoint) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default ->
          isVisible(codePoint) ? Character.toString(codePoint) : "\\u%04x".formatted(codePoint);
    };
  }

  private static boolean isVisible(int codePoint) {
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      default -> true;
    };
  }
}
