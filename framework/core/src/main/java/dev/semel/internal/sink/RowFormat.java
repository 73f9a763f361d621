package dev.semel.internal.sink;

import dev.semel.internal.state.ByteWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns a sink's records into rows. Thread-safe. */
public interface RowFormat {
  /**
   * Lays out the key's columns, which begin each row and are all of a deletion. Equal keys give
   * equal bytes. Throws a {@code Rejection} if the database could not hold them.
   */
  void writeKey(@Nullable Object key, ByteWriter out);

  /** Lays out the other columns after those, or ends a deletion if the value is null. */
  void writeRest(@Nullable Object key, @Nullable Object value, ByteWriter out);

  /** Returns the text of each column that a row has, in the order of its layout. */
  List<@Nullable String> read(RowChange row);
}
