package dev.semel.internal.table;

import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Immutability;
import dev.semel.internal.state.ValueCodec;
import org.jspecify.annotations.Nullable;

/** A row in the form of state. It is encoded once, and travels and is compared as bytes. */
final class Row {
  /** Stands for a large row, which has a cell of its own; see {@link RowStore}. No row is empty. */
  static final Row APART = new Row(new byte[0]);

  final byte[] bytes;

  /** The decoded row, once it is known, if no one can change it. */
  private @Nullable Object value;

  private Row(byte[] bytes) {
    this.bytes = bytes;
  }

  static @Nullable Row of(byte @Nullable [] bytes) {
    return bytes == null ? null : bytes.length == 0 ? APART : new Row(bytes);
  }

  static @Nullable Row of(@Nullable Object value, ValueCodec codec) {
    if (value == null) {
      return null;
    }
    Row row = new Row(codec.encode(value));
    row.keep(value);
    return row;
  }

  private void keep(Object decoded) {
    value = Immutability.holdsFor(decoded.getClass()) ? decoded : null;
  }

  boolean apart() {
    return bytes.length == 0;
  }

  /** Returns an object that the caller may keep and change. */
  Object value(ValueCodec codec) {
    Object decoded = value;
    if (decoded == null) {
      decoded = codec.decode(bytes);
      keep(decoded);
    }
    return decoded;
  }

  static void write(@Nullable Row row, ByteWriter out) {
    out.putBytes(row == null ? null : row.bytes);
  }

  static @Nullable Row read(ByteReader in) {
    return of(in.getBytes());
  }
}
