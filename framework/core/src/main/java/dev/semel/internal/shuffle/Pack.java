package dev.semel.internal.shuffle;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.record.RecordContext;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Several records of a shuffle, its <em>rows</em>, in the value of one of Kafka's. The value is
 * {@code 03}, and then each row's lengths of key, envelope and headers (two bytes each), and those
 * three. The headers are in {@code PackedBytes}, and take no bytes if there are none.
 */
public final class Pack {
  static final byte FORMAT = 3;

  /** Each length fits in its two bytes. */
  static final int MAX_BYTES = 16 << 10;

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

  /** Returns the number of rows in a record's value, or 0 if that is no whole pack. */
  static int rowsIn(@Nullable ByteBuffer value) {
    if (value == null || !value.hasRemaining() || value.get(value.position()) != FORMAT) {
      return 0;
    }
    int rows = 0;
    try {
      for (Reader reader = new Reader(value); reader.next(); ) {
        rows++;
      }
      return rows;
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      return 0; // The receiver refuses it.
    }
  }

  /** Goes through a pack's rows. Its two views move on with each. */
  static final class Reader {
    final ByteBuffer key;
    final ByteBuffer envelope;
    Header[] headers = RecordContext.NO_HEADERS;
    private final ByteBuffer rest;

    Reader(ByteBuffer pack) {
      rest = pack.duplicate().position(pack.position() + 1);
      key = pack.duplicate();
      envelope = pack.duplicate();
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
