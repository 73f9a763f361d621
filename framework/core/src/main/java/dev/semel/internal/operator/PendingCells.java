package dev.semel.internal.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.Origin;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.Timeliness;
import dev.semel.internal.state.Cells;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.header.Header;

/**
 * Stores a {@link PendingRecords}. Each waiter has a slot, and the lowest free one is taken, so an
 * epoch writes no more cells than were in use at once and a start reads them with no scan.
 *
 * <p>The cell with no slot has the next serial number and how many slots there are. A slot's cell
 * has the number of further parts, the serial number, the hold, the attempts and when the next is
 * due, and then the pending record. That ends with a byte of flags, its row if it is of a pack, its
 * generation if that is an earlier one, and its timeliness if it has one. One too large for a Kafka
 * record goes on in the cells of those parts.
 */
final class PendingCells {
  private static final int PART_BYTES = 128 << 10;
  private static final int FIXED_BYTES = 4 * Integer.BYTES + 6 * Long.BYTES + 1;
  private static final int REDRIVEN = 1;
  private static final int HAS_ROW = 2;
  private static final int HAS_GENERATION = 4;
  private static final byte[] NO_KEY = {};

  private final Cells cells;
  private final BitSet used = new BitSet();
  private long nextSerial;

  PendingCells(Cells cells) {
    this.cells = cells;
  }

  /** Returns all waiters in the order in which they came. */
  List<Waiter> load(Function<String, Segment> segments) {
    byte[] stored = cells.at(NO_KEY).bytes();
    ByteBuffer bounds =
        ByteBuffer.wrap(stored == null ? new byte[Long.BYTES + Integer.BYTES] : stored);
    nextSerial = bounds.getLong();
    List<Waiter> waiters = new ArrayList<>();
    for (int slot = bounds.getInt() - 1; slot >= 0; slot--) {
      byte[] first = cells.look(NO_KEY, slot);
      if (first != null) {
        int further = ByteBuffer.wrap(first).getInt();
        ByteBuffer all = ByteBuffer.allocate((further + 1) * first.length).put(first);
        for (int part = 1; part <= further; part++) {
          all.put(requireNonNull(cells.at(NO_KEY, slot, part).bytes()));
        }
        Waiter waiter = decode(all.flip().position(Integer.BYTES), segments);
        waiter.slot = slot;
        waiter.bytes = all.limit();
        used.set(slot);
        waiters.add(waiter);
      }
    }
    waiters.sort(Comparator.comparingLong(waiter -> waiter.serial));
    return waiters;
  }

  void add(Waiter waiter) {
    waiter.serial = nextSerial++;
    waiter.slot = used.nextClearBit(0);
    used.set(waiter.slot);
    write(waiter);
    writeBounds();
  }

  void write(Waiter waiter) {
    byte[] all = encode(waiter);
    waiter.bytes = all.length;
    ByteBuffer.wrap(all).putInt(furtherParts(waiter));
    cells
        .at(NO_KEY, waiter.slot)
        .set(all.length > PART_BYTES ? Arrays.copyOf(all, PART_BYTES) : all);
    for (int part = 1; part <= furtherParts(waiter); part++) {
      cells
          .at(NO_KEY, waiter.slot, part)
          .set(
              Arrays.copyOfRange(
                  all, part * PART_BYTES, Math.min(all.length, (part + 1) * PART_BYTES)));
    }
  }

  void remove(Waiter waiter) {
    cells.at(NO_KEY, waiter.slot).set(null);
    for (int part = 1; part <= furtherParts(waiter); part++) {
      cells.at(NO_KEY, waiter.slot, part).set(null);
    }
    used.clear(waiter.slot);
  }

  /** Follows a rollback of the cells. */
  void setUsed(Waiter waiter, boolean inUse) {
    used.set(waiter.slot, inUse);
  }

  private void writeBounds() {
    cells
        .at(NO_KEY)
        .set(
            ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .putLong(nextSerial)
                .putInt(used.length())
                .array());
  }

  private static int furtherParts(Waiter waiter) {
    return (waiter.bytes - 1) / PART_BYTES;
  }

  private static byte[] encode(Waiter waiter) {
    PendingRecord pendingRecord = waiter.pendingRecord;
    Origin origin = pendingRecord.origin();
    byte[][] strings = {
      pendingRecord.segment().getBytes(UTF_8),
      (origin == null ? "" : origin.topic()).getBytes(UTF_8),
      pendingRecord.call().getBytes(UTF_8),
      pendingRecord.key(),
      pendingRecord.value()
    };
    byte[] timeliness =
        pendingRecord.timeliness() == null ? NO_KEY : pendingRecord.timeliness().encode();
    int row = origin == null ? 0 : origin.row();
    boolean earlier = pendingRecord.generation() != PendingRecord.PRESENT;
    int size =
        FIXED_BYTES
            + (earlier ? Integer.BYTES : 0)
            + (row == 0 ? 0 : Integer.BYTES)
            + timeliness.length
            + PackedBytes.size(pendingRecord.headers());
    for (byte[] string : strings) {
      size += PackedBytes.size(string);
    }
    ByteBuffer bytes = ByteBuffer.allocate(size).position(Integer.BYTES);
    bytes
        .putLong(waiter.serial)
        .putLong(waiter.hold)
        .putInt(waiter.attempts)
        .putLong(waiter.dueMillis);
    bytes
        .putInt(origin == null ? 0 : origin.partition())
        .putLong(origin == null ? 0 : origin.offset());
    for (byte[] string : strings) {
      PackedBytes.put(bytes, string);
    }
    PackedBytes.put(bytes, pendingRecord.headers());
    bytes
        .putLong(pendingRecord.timestamp())
        .putLong(pendingRecord.eventTime())
        .putInt(pendingRecord.lane())
        .put(
            (byte)
                ((pendingRecord.redriven() ? REDRIVEN : 0)
                    | (row == 0 ? 0 : HAS_ROW)
                    | (earlier ? HAS_GENERATION : 0)));
    if (row != 0) {
      bytes.putInt(row);
    }
    if (earlier) {
      bytes.putInt(pendingRecord.generation());
    }
    return bytes.put(timeliness).array();
  }

  private static Waiter decode(ByteBuffer bytes, Function<String, Segment> segments) {
    long serial = bytes.getLong();
    long hold = bytes.getLong();
    int attempts = bytes.getInt();
    long dueMillis = bytes.getLong();
    int partition = bytes.getInt();
    long offset = bytes.getLong();
    String segment = PackedBytes.getText(bytes);
    String topic = PackedBytes.getText(bytes);
    String call = PackedBytes.getText(bytes);
    byte[] key = PackedBytes.getBytes(bytes);
    byte[] value = PackedBytes.getBytes(bytes);
    Header[] headers = PackedBytes.getHeaders(bytes);
    long timestamp = bytes.getLong();
    long eventTime = bytes.getLong();
    int lane = bytes.getInt();
    byte flags = bytes.get();
    int row = (flags & HAS_ROW) == 0 ? 0 : bytes.getInt();
    int generation = (flags & HAS_GENERATION) == 0 ? PendingRecord.PRESENT : bytes.getInt();
    PendingRecord pendingRecord =
        new PendingRecord(
            segment,
            key,
            value,
            headers,
            timestamp,
            eventTime,
            lane,
            topic.isEmpty() ? null : new Origin(topic, partition, offset, row),
            call,
            (flags & REDRIVEN) != 0,
            bytes.hasRemaining() ? Timeliness.decode(bytes) : null,
            generation);
    Waiter waiter = new Waiter(segments.apply(segment), pendingRecord, hold);
    waiter.serial = serial;
    waiter.attempts = attempts;
    waiter.dueMillis = dueMillis;
    return waiter;
  }
}
