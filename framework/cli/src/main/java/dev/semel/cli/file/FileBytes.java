package dev.semel.cli.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;

/** A file's bytes, unzipped, as often as they are needed, even if they came from a pipe. */
final class FileBytes implements Closeable {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final Set<String> STDIN = Set.of("-", "/dev/stdin");
  private static final String GZIP = "\037\213";
  private static final Map<String, String> OTHER_FORMATS =
      Map.of(
          "PK\003\004", "a zip archive or a spreadsheet workbook",
          "\320\317\021\340", "a spreadsheet workbook",
          "\050\265\057\375", "compressed with zstd",
          "\3757zXZ", "compressed with xz",
          "BZh91AY", "compressed with bzip2",
          "PAR1\025", "a Parquet file",
          "%PDF-", "a PDF document");

  private final FileChannel channel;

  private FileBytes(FileChannel channel) {
    this.channel = channel;
  }

  static boolean isStdin(Path path) {
    return STDIN.contains(path.toString());
  }

  static FileBytes open(Path path) throws IOException {
    if (isStdin(path)) {
      // Not by its name, which cannot be opened when the parent process passed a socket.
      return spool(new FileInputStream(FileDescriptor.in).getChannel());
    }
    if (Files.isDirectory(path)) {
      throw new BadFileException("this is a directory, not a file.");
    }
    if (Files.isRegularFile(path)) {
      return new FileBytes(FileChannel.open(path));
    }
    try (FileChannel pipe = FileChannel.open(path)) {
      return spool(pipe);
    }
  }

  private static FileBytes spool(FileChannel pipe) throws IOException {
    FileChannel copy =
        FileChannel.open(Files.createTempFile("semel-load-", ".tmp"), READ, WRITE, DELETE_ON_CLOSE);
    try {
      ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
      while (pipe.read(buffer) >= 0 || buffer.position() > 0) {
        copy.write(buffer.flip());
        buffer.compact();
      }
      return new FileBytes(copy);
    } catch (IOException e) {
      copy.close();
      throw e;
    }
  }

  /** Starts a pass, and so ends any earlier one. */
  InputStream fromStart() throws IOException {
    InputStream raw =
        new FilterInputStream(Channels.newInputStream(channel.position(0))) {
          @Override
          public void close() {} // The next pass needs the channel.
        };
    InputStream bytes = new BufferedInputStream(raw, BUFFER_BYTES);
    if (head(bytes).startsWith(GZIP)) {
      bytes = new BufferedInputStream(new GZIPInputStream(bytes, BUFFER_BYTES), BUFFER_BYTES);
    }
    String head = head(bytes);
    OTHER_FORMATS.forEach(
        (magic, kind) -> {
          if (head.startsWith(magic)) {
            throw new BadFileException(
                "this is " + kind + ". Unpack it, or save it as CSV, TSV or JSON Lines.");
          }
        });
    return bytes;
  }

  /** Returns the first bytes, one char for each, and leaves them to be read again. */
  private static String head(InputStream bytes) throws IOException {
    int length = 256;
    bytes.mark(length);
    String head = new String(bytes.readNBytes(length), ISO_8859_1);
    bytes.reset();
    return head;
  }

  int percentRead() throws IOException {
    return (int) (100 * channel.position() / Math.max(1, channel.size()));
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
