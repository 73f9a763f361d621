package dev.semel.internal.rescale;

import java.util.zip.CRC32C;

/** The count and a sum of some items, in whatever order they come. */
final class Checksum {
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  private final CRC32C crc = new CRC32C();
  private long count;
  private long sum;

  void add(byte[] first, byte[]... rest) {
    long hash = mix(0, first);
    for (byte[] part : rest) {
      hash = mix(hash, part);
    }
    count++;
    sum += hash;
  }

  private long mix(long hash, byte[] part) {
    crc.reset();
    crc.update(part);
    long product = (hash ^ crc.getValue() ^ ((long) part.length << Integer.SIZE)) * MIXER + 1;
    return product ^ (product >>> Integer.SIZE);
  }

  long count() {
    return count;
  }

  boolean matches(Checksum other) {
    return count == other.count && sum == other.sum;
  }
}
