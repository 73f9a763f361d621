package dev.semel.bench.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * All rows that a job may write, each once and in any order. They are kept as 64-bit checksums,
 * since there are millions. For one thread.
 */
public final class ExpectedRows {
  private final int records;
  private long[] checksums = new long[1_024];
  private int[] dueAt = new int[checksums.length];
  private int size;

  /** Open addressing; a slot holds a row's number plus one. */
  private int[] slots = {};

  /** The input has so many records. */
  ExpectedRows(int records) {
    this.records = records;
  }

  /**
   * Adds a row that no engine can write before it has the record at an index. Those must not
   * decrease.
   */
  void add(int index, Object key, String value) {
    if (size > 0 && index < dueAt[size - 1]) {
      throw new IllegalArgumentException("The row " + value + " is due before the one added last.");
    }
    if (size == checksums.length) {
      checksums = Arrays.copyOf(checksums, size + size / 2);
      dueAt = Arrays.copyOf(dueAt, checksums.length);
    }
    checksums[size] = checksum(key.toString(), value);
    dueAt[size++] = index;
  }

  private static long checksum(String key, String value) {
    byte[] row = (key + " " + value).getBytes(UTF_8);
    CRC32 high = new CRC32();
    CRC32C low = new CRC32C();
    high.update(row);
    low.update(row);
    return high.getValue() << 32 | low.getValue();
  }

  private int firstSlot(long checksum) {
    return (int) ((checksum * 0x9E3779B97F4A7C15L) >>> 32) & (slots.length - 1);
  }

  private int nextSlot(int slot) {
    return (slot + 1) & (slots.length - 1);
  }

  /** Returns a check for one run. No row may be added afterwards. */
  public Check newCheck() {
    if (slots.length == 0) {
      slots = new int[4 * Integer.highestOneBit(size + 1)];
      for (int row = 0; row < size; row++) {
        int slot = firstSlot(checksums[row]);
        while (slots[slot] != 0) {
          slot = nextSlot(slot);
        }
        slots[slot] = row + 1;
      }
    }
    return new RowCheck();
  }

  /**
   * An engine that is timed by its results is credited only with input whose rows have all come.
   * Otherwise all rows of the input that it committed must be there.
   */
  private final class RowCheck extends Check {
    private final BitSet seen = new BitSet();
    private int firstUnseen;
    private boolean timedByResults;

    @Override
    public int accept(@Nullable String key, @Nullable String value) {
      long checksum = checksum(String.valueOf(key), String.valueOf(value));
      boolean known = false;
      for (int slot = firstSlot(checksum); slots[slot] != 0; slot = nextSlot(slot)) {
        int row = slots[slot] - 1;
        known |= checksums[row] == checksum;
        if (checksums[row] == checksum && !seen.get(row)) {
          seen.set(row);
          return dueAt[row];
        }
      }
      return reject(
          "The key "
              + key
              + " has "
              + value
              + (known ? " twice." : ", which the input does not yield."));
    }

    @Override
    public long recordsAccountedFor() {
      timedByResults = true;
      firstUnseen = seen.nextClearBit(firstUnseen);
      return firstUnseen < size ? dueAt[firstUnseen] : records;
    }

    @Override
    Optional<String> missing() {
      for (int row = seen.nextClearBit(0);
          row < size && !timedByResults;
          row = seen.nextClearBit(row + 1)) {
        if (given(dueAt[row])) {
          return Optional.of("A row that is due at record " + dueAt[row] + " is missing.");
        }
      }
      return seen.isEmpty() ? Optional.of("There is no output.") : Optional.empty();
    }
  }
}
