package dev.semel.cli.file;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/**
 * Decodes bytes and names the line of the first that is not valid. {@code InputStreamReader}
 * cannot: it drops the good text that shares a buffer with the bad byte.
 */
final class StrictText extends Reader {
  private static final int BUFFER_SIZE = 1 << 14;

  private final InputStream source;
  private final CharsetDecoder decoder;
  private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE).flip();
  private final CharBuffer chars = CharBuffer.allocate(BUFFER_SIZE).flip();
  private boolean sourceEnded;
  private long line = 1;
  private char previous;

  StrictText(InputStream source, Charset charset) {
    this.source = source;
    this.decoder = charset.newDecoder();
  }

  @Override
  public int read(char[] target, int offset, int length) throws IOException {
    while (!chars.hasRemaining()) {
      if (sourceEnded && !bytes.hasRemaining()) {
        return -1;
      }
      decodeMore();
    }
    int count = Math.min(length, chars.remaining());
    chars.get(target, offset, count);
    return count;
  }

  private void decodeMore() throws IOException {
    bytes.compact();
    int wanted = bytes.remaining();
    int count = source.readNBytes(bytes.array(), bytes.position(), wanted);
    sourceEnded = count < wanted;
    bytes.position(bytes.position() + count).flip();

    CoderResult result = decoder.decode(bytes, chars.clear(), sourceEnded);
    countLines(chars.array(), chars.flip().limit());
    if (result.isError()) {
      throw new BadFileException(
          line,
          """
          the byte 0x%02X is not valid %s. Name the file's encoding with --encoding; Excel in \
          Western Europe and the Americas saves windows-1252."""
              .formatted(bytes.get(), decoder.charset()));
    }
  }

  private void countLines(char[] text, int length) {
    for (int i = 0; i < length; i++) {
      char c = text[i];
      if (c == '\r' || (c == '\n' && previous != '\r')) {
        line++;
      }
      previous = c;
    }
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
