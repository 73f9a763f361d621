package dev.semel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Standard output in UTF-8. Unlike a {@code PrintStream}, it does not hide a failed write. */
final class Output {
  /** The reader has all that it wants, as with {@code | head}. The command ends quietly. */
  static final class ClosedException extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private static final int FILE_TYPE_MASK = 0xF000;
  private static final int FIFO = 0x1000;

  private final OutputStream stream;

  Output(OutputStream stream) {
    this.stream = stream;
  }

  void line(String line) {
    lines(List.of(line));
  }

  /** Writes the lines at once, and holds nothing back. */
  void lines(List<String> lines) {
    if (lines.isEmpty()) {
      return;
    }
    try {
      stream.write((String.join("\n", lines) + "\n").getBytes(UTF_8));
      stream.flush();
    } catch (IOException e) {
      if (isBrokenPipe(e)) {
        throw new ClosedException();
      }
      throw new SemelException("Cannot write the output: " + e.getMessage() + ".", e);
    }
  }

  /** Java gives the system's message and not its error number, and the message is translated. */
  private boolean isBrokenPipe(IOException failure) {
    if ("Broken pipe".equals(failure.getMessage())) {
      return true;
    }
    try {
      return stream instanceof FileOutputStream
          && Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") instanceof Integer mode
          && (mode & FILE_TYPE_MASK) == FIFO;
    } catch (IOException | UnsupportedOperationException e) {
      return false;
    }
  }
}
