package dev.semel.cli.file;

import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_32BE;
import static org.apache.commons.io.ByteOrderMark.UTF_32LE;
import static org.apache.commons.io.ByteOrderMark.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.io.input.BOMInputStream;

/** One pass over bytes as text, in the encoding that their byte order mark or the user names. */
record Text(BOMInputStream bytes, Charset charset) {
  /** A noncharacter, which stands for bad bytes while their line is looked for. */
  private static final char BAD = '\uFFFF';

  static Text of(InputStream bytes, Charset unlessMarked) throws IOException {
    BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(bytes)
            .setByteOrderMarks(UTF_8, UTF_16LE, UTF_16BE, UTF_32LE, UTF_32BE)
            .get();
    return new Text(in, in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : unlessMarked);
  }

  /** Returns a reader that throws {@code CharacterCodingException}, and replaces nothing. */
  Reader reader() {
    return new InputStreamReader(bytes, charset.newDecoder());
  }

  /** Returns the fault for the first bad bytes, whose place {@link #reader} does not tell. */
  BadFileException badBytes() throws IOException {
    var marking =
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith(String.valueOf(BAD));
    var lines = new LineNumberReader(new InputStreamReader(bytes, marking));
    int next;
    do {
      next = lines.read();
    } while (next >= 0 && next != BAD);
    return new BadFileException(
        lines.getLineNumber() + 1L,
        bytes.hasBOM()
            ? """
            the bytes are not valid %s, which the file's byte order mark names. The mark wins over \
            --encoding, so save the file again in one encoding."""
                .formatted(charset)
            : """
            the bytes are not valid %s. Name the file's encoding with --encoding; Excel in Western \
            Europe and the Americas saves windows-1252."""
                .formatted(charset));
  }
}
