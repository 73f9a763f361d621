package dev.semel.internal.shuffle;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.record.RecordContext;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Exception;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Several records of a shuffle, its <em>rows</em>, in the value of one of Kafka's. The value is
 * {@code 03}, the length of the rows (two bytes), and the rows as one block of LZ4. A row is the
 * lengths of its key, envelope and headers (two bytes each), and those three. The headers are in
 * {@code PackedBytes}, and take no bytes if there are none.
 *
 * <p>A broker takes longer to store and serve the bytes than a worker to compress them. Unlike a
 * batch that the producer has compressed, a pack is not decompressed by the broker.
 */
public final class Pack {
  static final byte FORMAT = 3;

  /** Each length fits in its two bytes. */
  static final int MAX_BYTES = 16 << 10;

  private static final int HEADER_BYTES = 1 + Short.BYTES;
  private static final int LENGTHS_BYTES = 3 * Short.BYTES;

  /** No pack has more. */
  public static final int MAX_ROWS = MAX_BYTES / (LENGTHS_BYTES + Envelope.HEADER_BYTES);

  private Pack() {}

  static int sizeOfRow(byte[] key, byte[] envelope, Header[] headers) {
    return LENGTHS_BYTES + key.length + envelope.length + sizeOf(headers);
  }

  private static int sizeOf(Header[] headers) {
    return headers.length == 0 ? 0 : PackedBytes.size(headers);
  }

  static void putRow(ByteBuffer pack, byte[] key, byte[] envelope, Header[] headers) {
    pack.putShort((short) key.length).putShort((short) envelope.length);
    pack.putShort((short) sizeOf(headers)).put(key).put(envelope);
    if (headers.length > 0) {
      PackedBytes.put(pack, headers);
    }
  }

  /** Returns the value of a pack of the rows in a range. */
  static byte[] of(byte[] rows, int from, int toExclusive) {
    int length = toExclusive - from;
    LZ4Compressor compressor = Lz4.FACTORY.fastCompressor();
    byte[] value = new byte[HEADER_BYTES + compressor.maxCompressedLength(length)];
    ByteBuffer.wrap(value).put(FORMAT).putShort((short) length);
    return Arrays.copyOf(
        value, HEADER_BYTES + compressor.compress(rows, from, length, value, HEADER_BYTES));
  }

  /** Returns the length of the rows that a record's value says it has, or 0 if it is no pack. */
  static int lengthOfRows(@Nullable ByteBuffer value) {
    if (value == null
        || value.remaining() <= HEADER_BYTES
        || value.get(value.position()) != FORMAT) {
      return 0;
    }
    int length = Short.toUnsignedInt(value.getShort(value.position() + 1));
    return length <= MAX_BYTES ? length : 0;
  }

  /**
   * Fills what remains of {@code rows}, which must have their {@link #lengthOfRows length}. Returns
   * how many they are, or 0 if the pack is damaged.
   */
  static int open(ByteBuffer value, ByteBuffer rows) {
    try {
      int length =
          Lz4.FACTORY
              .safeDecompressor()
              .decompress(
                  value,
                  value.position() + HEADER_BYTES,
                  value.remaining() - HEADER_BYTES,
                  rows,
                  rows.position(),
                  rows.remaining());
      int count = 0;
      for (Reader reader = new Reader(rows); length == rows.remaining() && reader.next(); ) {
        count++;
      }
      return count;
    } catch (LZ4Exception | BufferUnderflowException | IllegalArgumentException e) {
      return 0; // The receiver refuses it.
    }
  }

  /** Goes through a pack's rows. Its two views move on with each. */
  static final class Reader {
    final ByteBuffer key;
    final ByteBuffer envelope;
    Header[] headers = RecordContext.NO_HEADERS;
    private final ByteBuffer rest;

    Reader(ByteBuffer rows) {
      rest = rows.duplicate();
      key = rows.duplicate();
      envelope = rows.duplicate();
    }

    boolean next() {
      if (!rest.hasRemaining()) {
        return false;
      }
      int keyBytes = Short.toUnsignedInt(rest.getShort());
      int envelopeBytes = Short.toUnsignedInt(rest.getShort());
      int headerBytes = Short.toUnsignedInt(rest.getShort());
      take(key, keyBytes);
      take(envelope, envelopeBytes);
      headers =
          headerBytes == 0
              ? RecordContext.NO_HEADERS
              : PackedBytes.getHeaders(take(rest.duplicate(), headerBytes));
      return true;
    }

    private ByteBuffer take(ByteBuffer view, int length) {
      int from = rest.position();
      rest.position(from + length);
      return view.limit(from + length).position(from);
    }
  }
}
