package dev.semel.bench.streams.stock;

import dev.semel.bench.streams.Rows;
import java.nio.ByteBuffer;

/** The rows that tie for the highest score, end to end. Each starts with the score, as a long. */
final class Leaders {
  private Leaders() {}

  static long score(byte[] rows) {
    return rows.length == 0 ? Long.MIN_VALUE : ByteBuffer.wrap(rows).getLong();
  }

  static byte[] merge(byte[] some, byte[] others) {
    int order = Long.compare(score(some), score(others));
    return order == 0 ? Rows.concat(some, others) : order > 0 ? some : others;
  }
}
