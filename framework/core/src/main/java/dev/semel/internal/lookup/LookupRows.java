package dev.semel.internal.lookup;

import dev.semel.Origin;
import dev.semel.SemelException;
import dev.semel.internal.key.KeyCodec;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.Wording;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.steps.LookupView;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the latest row of each key in one lookup table. Equal keys are one row, however they are
 * written and wherever they lie. Lookup thread only.
 *
 * <p>A bad row is kept like any other, since a later one may replace it. It fails the records that
 * need it, to which a policy then applies. Any record that finds no row may have needed one whose
 * key cannot be read.
 *
 * <p>A serde that calls a registry may fail on a good key. So its unread keys are tried again, and
 * if one can be read after all, the table is known to have missed a row or a deletion.
 */
final class LookupRows {
  private static final Logger LOG = LoggerFactory.getLogger(LookupRows.class);
  private static final int BYTES_PER_ROW = 150;

  private static final int KEYS_TRIED_PER_LAP = 4;

  private static final ByteBuffer NO_KEY = ByteBuffer.allocate(0);

  private record Version(int partition, long timestamp) {}

  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  private record UnreadKey(byte[] bytes, Header[] headers, Origin origin) {}

  /** One of the maps that lookups read, and what each of its entries weighs. */
  private final class Weighed {
    private final Map<ByteBuffer, Object> entries;
    private final Map<ByteBuffer, Integer> weights = new HashMap<>();

    /** Of those written in this lap, what is wrong with the bad ones. */
    private final Map<ByteBuffer, String> faults = new LinkedHashMap<>();

    Weighed(Map<ByteBuffer, Object> entries) {
      this.entries = entries;
    }

    void put(ByteBuffer key, Object entry, int length, @Nullable String fault) {
      int weight = BYTES_PER_ROW + key.remaining() + 2 * length;
      bytes += weight - Objects.requireNonNullElse(weights.put(key, weight), 0);
      entries.put(key, entry);
      faults.compute(key, (same, old) -> fault);
    }

    void remove(ByteBuffer key) {
      bytes -= Objects.requireNonNullElse(weights.remove(key), 0);
      entries.remove(key);
      faults.remove(key);
    }

    void warn() {
      if (!faults.isEmpty()) {
        LOG.warn(
            "The lookup table {} has {}. A record that needs one fails. First, {}.",
            table.name(),
            Wording.count(faults.size(), "new bad row"),
            faults.values().iterator().next());
        faults.clear();
      }
    }
  }

  private final TopicSpec table;
  private final KeyCodec codec;
  private final boolean spelled;
  private final Weighed rows;
  private final Weighed spellings;

  /** By the bytes of their keys. */
  private final Weighed strays;

  /** By their bytes, those of tombstones too. The first has gone longest without a try. */
  private final Map<ByteBuffer, UnreadKey> unreadKeys = new LinkedHashMap<>();

  /** Of the rows read in this lap. Those of an earlier one were written before any that follow. */
  private Map<ByteBuffer, Version> versions = new HashMap<>();

  private long bytes;
  private boolean anyKeyed;
  private boolean keylessReported;

  /** A table that is {@code listed} must be able to give the key of each row. */
  LookupRows(TopicSpec table, boolean listed, LookupTables tables) {
    this.table = table;
    this.codec = new KeyCodec(table.name(), table.keys());
    this.spelled = listed && !codec.plain();
    this.rows = new Weighed(tables.rows(table.name()));
    this.spellings = new Weighed(tables.rows(LookupView.spellingsOf(table.name())));
    this.strays = new Weighed(tables.rows(LookupView.straysOf(table.name())));
  }

  /** Returns roughly how much of the heap the table takes. */
  long bytes() {
    return bytes + (long) BYTES_PER_ROW * unreadKeys.size();
  }

  void put(InputBatch batch, int index) {
    byte[] keyBytes = batch.key(index);
    if (keyBytes == null) {
      passOverKeyless(batch.origin(index));
      return;
    }
    if (!anyKeyed) {
      anyKeyed = true;
      strays.remove(NO_KEY);
    }
    ByteBuffer key;
    try {
      key = ByteBuffer.wrap(codec.identityOf(batch.headers(index), keyBytes));
    } catch (Rejection e) {
      putStray(ByteBuffer.wrap(keyBytes), batch, index, e);
      if (codec.opaque()) {
        unreadKeys.put(
            ByteBuffer.wrap(keyBytes),
            new UnreadKey(keyBytes, batch.headers(index), batch.origin(index)));
      }
      return;
    }
    strays.remove(ByteBuffer.wrap(keyBytes));
    unreadKeys.remove(ByteBuffer.wrap(keyBytes));
    Version version = new Version(batch.partition().partition(), batch.timestamp(index));
    if (version.equals(versions.merge(key, version, LookupRows::later))) {
      // A reader must find the spelling of every row that it finds.
      if (spelled) {
        spellings.put(key, LookupView.spelling(batch.headers(index), keyBytes), 0, null);
      }
      putRow(key, batch, index);
      if (spelled && !rows.entries.containsKey(key)) {
        spellings.remove(key);
      }
    }
  }

  private void putRow(ByteBuffer key, InputBatch batch, int index) {
    byte[] value = batch.value(index);
    if (value == null) {
      rows.remove(key);
      return;
    }
    try {
      Object row = LookupView.rowOf(table, batch.headers(index), value);
      if (row == null) {
        rows.remove(key);
      } else {
        rows.put(key, row, value.length, null);
      }
    } catch (Rejection e) {
      Origin origin = batch.origin(index);
      rows.put(
          key,
          LookupView.badRowOf(batch.headers(index), value, origin),
          value.length,
          "the row at %s is bad: %s".formatted(origin, e.getMessage()));
    }
  }

  private void putStray(ByteBuffer keyBytes, InputBatch batch, int index, Rejection cause) {
    if (batch.value(index) == null) {
      strays.remove(keyBytes);
      return;
    }
    String fault =
        "the row at %s is bad: %s. Delete it with a tombstone, or give the table the serde that wrote it"
            .formatted(batch.origin(index), cause.getMessage());
    strays.put(keyBytes, fault, fault.length(), fault);
  }

  /** No tombstone can delete it, so it does harm only while the table has nothing but such rows. */
  private void passOverKeyless(Origin origin) {
    if (!anyKeyed) {
      String fault =
          "the row at %s has no key, nor has any other. Write the rows again with their keys"
              .formatted(origin);
      strays.put(NO_KEY, fault, fault.length(), null);
    }
    if (!keylessReported) {
      keylessReported = true;
      LOG.warn("The row at {} has no key. No lookup can find it, or any other such row.", origin);
    }
  }

  /** Offsets order the records of one partition, and only timestamps those of two. */
  private static Version later(Version held, Version read) {
    boolean replaces =
        held.partition == read.partition
            || read.timestamp > held.timestamp
            || (read.timestamp == held.timestamp && read.partition > held.partition);
    return replaces ? read : held;
  }

  /** Hears that all partitions have been read to their ends. */
  void lapEnded() {
    versions = new HashMap<>();
    rows.warn();
    strays.warn();
    unreadKeys.values().stream().limit(KEYS_TRIED_PER_LAP).toList().forEach(this::tryAgain);
  }

  private void tryAgain(UnreadKey key) {
    try {
      codec.identityOf(key.headers, key.bytes);
    } catch (Rejection stillUnread) {
      unreadKeys.remove(ByteBuffer.wrap(key.bytes));
      unreadKeys.put(ByteBuffer.wrap(key.bytes), key);
      return;
    }
    throw new SemelException(
        ("The lookup table %s has missed the row at %s, since its key's serde failed for a while."
                + " Start the pipeline again to have it read anew.")
            .formatted(table.name(), key.origin));
  }
}
