package dev.semel.internal.time;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Lays out a record that waits on a timer queue: its timestamp, its headers, and its value in the
 * form of state, or nothing for a tombstone.
 */
public final class BufferedRecord {
  private BufferedRecord() {}

  /** A tombstone has no bytes, and any value has some. */
  public static byte[] bytesOf(@Nullable Object value, ValueCodec codec) {
    return value == null ? Times.NO_NOTE : codec.encode(value);
  }

  public static byte[] note(RecordContext record, @Nullable Object value, ValueCodec codec) {
    byte[] encoded = bytesOf(value, codec);
    ByteBuffer note =
        ByteBuffer.allocate(Long.BYTES + PackedBytes.size(record.headers()) + encoded.length);
    PackedBytes.put(note.putLong(record.timestamp()), record.headers());
    return note.put(encoded).array();
  }

  public static void resume(
      OperatorContext context,
      TopicSpec keys,
      long time,
      byte[] key,
      byte[] note,
      ValueCodec codec,
      BiConsumer<RecordContext, @Nullable Object> next) {
    ByteBuffer bytes = ByteBuffer.wrap(note);
    RecordContext record =
        context
            .made(keys, key, time)
            .withTimestamp(bytes.getLong())
            .withHeaders(PackedBytes.getHeaders(bytes));
    next.accept(record, valueOf(note, bytes.position(), note.length, codec));
  }

  /** Decodes a range of bytes, which is empty for a tombstone. */
  public static @Nullable Object valueOf(byte[] bytes, int from, int to, ValueCodec codec) {
    return from == to ? null : codec.decode(Arrays.copyOfRange(bytes, from, to));
  }
}
