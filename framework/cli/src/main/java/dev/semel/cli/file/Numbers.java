package dev.semel.cli.file;

/**
 * Reads a cell as people write numbers. The result is only evidence of what kind of row it is in:
 * what is loaded stays the text.
 */
final class Numbers {
  private Numbers() {}

  /** Returns the value of such as {@code -1,234.5}, {@code 1.234,5 €} or {@code (7%)}, or NaN. */
  static double value(String cell) {
    double digits = 0;
    boolean hasDigit = false;
    boolean negative = false;
    for (int i = 0; i < cell.length(); i++) {
      char c = cell.charAt(i);
      if (c >= '0' && c <= '9') {
        digits = 10 * digits + (c - '0');
        hasDigit = true;
      } else if (!hasDigit && (c == '-' || c == '−' || c == '(')) {
        negative = true;
      } else if (".,'’+%)".indexOf(c) < 0
          && !Character.isSpaceChar(c)
          && Character.getType(c) != Character.CURRENCY_SYMBOL) {
        return Double.NaN;
      }
    }
    return hasDigit ? (negative ? -digits : digits) / Math.pow(10, decimals(cell)) : Double.NaN;
  }

  /** Returns whether {@code cell} is {@code exact}, rounded to the digits that it shows. */
  static boolean shows(String cell, double value, double exact) {
    return Math.abs(value - exact) <= 0.5 / Math.pow(10, decimals(cell)) + 1e-12 * Math.abs(exact);
  }

  /** The last point or comma starts the fraction, unless it is plainly one between thousands. */
  private static int decimals(String cell) {
    int point = cell.lastIndexOf('.');
    int comma = cell.lastIndexOf(',');
    int mark = Math.max(point, comma);
    if (mark < 0 || cell.indexOf(cell.charAt(mark)) < mark) {
      return 0;
    }
    int end = mark + 1;
    while (end < cell.length() && Character.isDigit(cell.charAt(end))) {
      end++;
    }
    int decimals = end - mark - 1;
    return point < 0 && decimals == 3 ? 0 : decimals;
  }
}
