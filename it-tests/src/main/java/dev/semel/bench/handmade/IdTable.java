package dev.semel.bench.handmade;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/** Some numbers for each id, in one array. A row's numbers start as zeros. */
final class IdTable {
  private final int width;

  /** The rows in the order of their making: an id, then its numbers. */
  private long[] rows;

  /** Open addressing; a slot holds where its row's numbers start. */
  private int[] slots = new int[64];

  private int end;

  IdTable(int numbers) {
    this.width = 1 + numbers;
    this.rows = new long[slots.length / 2 * width];
  }

  static Serde<IdTable> serde(int numbers) {
    return Serdes.serdeFrom(
        (topic, table) -> table.encode(),
        (topic, bytes) -> {
          IdTable table = new IdTable(numbers);
          for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
            int row = table.rowOf(rest.getLong());
            for (int i = 0; i < numbers; i++) {
              table.set(row, i, rest.getLong());
            }
          }
          return table;
        });
  }

  private byte[] encode() {
    ByteBuffer bytes = ByteBuffer.allocate(end * Long.BYTES);
    bytes.asLongBuffer().put(rows, 0, end);
    return bytes.array();
  }

  /** Adds the row if it is missing. */
  int rowOf(long id) {
    int slot = slotOf(id);
    if (slots[slot] == 0) {
      if (end == rows.length) {
        grow();
        slot = slotOf(id);
      }
      rows[end] = id;
      slots[slot] = end + 1;
      end += width;
    }
    return slots[slot];
  }

  boolean has(long id) {
    return slots[slotOf(id)] != 0;
  }

  private int slotOf(long id) {
    int slot = (int) ((id * 0x9E3779B97F4A7C15L) >>> 40) & (slots.length - 1);
    while (slots[slot] != 0 && rows[slots[slot] - 1] != id) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private void grow() {
    rows = Arrays.copyOf(rows, 2 * rows.length);
    slots = new int[2 * slots.length];
    forEach(row -> slots[slotOf(id(row))] = row);
  }

  long id(int row) {
    return rows[row - 1];
  }

  long get(int row, int number) {
    return rows[row + number];
  }

  void set(int row, int number, long value) {
    rows[row + number] = value;
  }

  boolean isEmpty() {
    return end == 0;
  }

  void forEach(IntConsumer action) {
    for (int row = 1; row <= end; row += width) {
      action.accept(row);
    }
  }
}
