package dev.semel.cli.file;

import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** Text that can be looked ahead in, and read by lines of bounded length or as a stream. */
final class Lines extends Reader {
  private static final int LOOKAHEAD_CHARS = 1 << 19;

  private final Reader source;
  private final char[] buffer = new char[LOOKAHEAD_CHARS];
  private int start;
  private int end;
  private long nextLine = 1;

  Lines(Reader source) {
    this.source = source;
  }

  /** Returns the number of the line that {@link #readLine} returns next. */
  long nextLine() {
    return nextLine;
  }

  /** Returns the text ahead without consuming it: all of it, or as many whole lines as fit. */
  String peek() throws IOException {
    fill();
    String text = new String(buffer, start, end - start);
    int lastBreak = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r'));
    return end < buffer.length || lastBreak < 0 ? text : text.substring(0, lastBreak + 1);
  }

  /** Returns the next line without its LF, CRLF or CR, or null at the end. */
  @Nullable String readLine() throws IOException {
    if (!hasMore()) {
      return null;
    }
    StringBuilder line = new StringBuilder();
    boolean ended = false;
    while (!ended && hasMore()) {
      int from = start;
      while (start < end && buffer[start] != '\n' && buffer[start] != '\r') {
        start++;
      }
      line.append(buffer, from, start - from);
      if (line.length() > Limits.ROW_CHARS) {
        throw new BadFileException(
            nextLine, "the line is over the limit of %,d characters.".formatted(Limits.ROW_CHARS));
      }
      ended = start < end;
    }
    if (ended && buffer[start++] == '\r' && hasMore() && buffer[start] == '\n') {
      start++;
    }
    nextLine++;
    return line.toString();
  }

  /** Consumes the lines before {@code line}, or all if there are fewer. */
  void skipTo(long line) throws IOException {
    while (nextLine < line && hasMore()) {
      readLine();
    }
  }

  @Override
  public int read(char[] target, int offset, int length) throws IOException {
    if (start == end) {
      return source.read(target, offset, length);
    }
    int count = Math.min(length, end - start);
    System.arraycopy(buffer, start, target, offset, count);
    start += count;
    return count;
  }

  private boolean hasMore() throws IOException {
    if (start == end) {
      fill();
    }
    return start < end;
  }

  private void fill() throws IOException {
    System.arraycopy(buffer, start, buffer, 0, end - start);
    end -= start;
    start = 0;
    int count;
    while (end < buffer.length && (count = source.read(buffer, end, buffer.length - end)) >= 0) {
      end += count;
    }
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
