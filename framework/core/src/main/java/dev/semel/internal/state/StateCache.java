package dev.semel.internal.state;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.StateIds;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * One task's state between its steps and its store.
 *
 * <p>The store holds committed epochs only, so it lags by the open epoch and those being committed.
 * The cache covers that gap: a cell that one of those epochs changed is pinned until the store has
 * it. So a key that is not cached is up to date in the store, and a read needs no third place.
 *
 * <p>Objects stay decoded, and each changed one is encoded once per epoch, at the cut. An object
 * that could be changed in place is encoded at the cut after any read, and written if it differs;
 * otherwise the result would depend on when it was evicted. Each cell also keeps its bytes as of
 * the last savepoint, of which a cut is one, so a rollback is just forgetting the objects that were
 * touched since.
 */
public final class StateCache {
  private static final Header[] NO_HEADERS = {};

  /**
   * What a key that is not hot adds to an epoch's size. Its objects are new and live until the
   * commit, so the collector copies them unless epochs are short. The benchmark is aggregate-2m.
   */
  private static final int COLD_CELL_BYTES = 1_000;

  private static final long OPEN_EPOCH = Long.MAX_VALUE;

  /** A value is written whole in each epoch that changes it, so none should be much larger. */
  private static final int LARGE_BYTES = 32 << 10;

  /** Deleting a range costs a pass over the cache, and over the store's table. */
  private static final int LARGE_VALUES_BEFORE_A_RANGE = 128;

  /** Moves parts of a large value to other cells. */
  @FunctionalInterface
  public interface Shrinker {
    /** Changes the value of a record's key in place, and returns whether it has. */
    boolean shrink(byte[] key, Object value);
  }

  private final Map<Integer, Shrinker> shrinkers = new HashMap<>();
  private final Unapplied unapplied = new Unapplied();
  private final DeletedRanges ranges = unapplied.ranges;
  private final StoreReader store;
  private final TopicRules changelog;
  private final CellTable table = new CellTable();
  private final StoredKey scratch = new StoredKey();
  private List<Cell> touched = new ArrayList<>();
  private long touchedBytes;

  /** The cells that the open epoch changed before its last savepoint. */
  private List<Cell> saved = new ArrayList<>();

  private long savedBytes;
  private long besideBytes;
  private long chargedBytes;
  private Runnable onAddition = () -> {};
  private long lookups;

  private long appliedEpoch;
  private boolean decodesInEachEpoch;

  /**
   * The cells that the running step touched; null but in a save, or after {@link
   * #checkAfterEachStep}.
   */
  private @Nullable List<Cell> recent;

  /** {@code onMaybeNewKey} runs when a read may be of a key that the task has no state for. */
  public StateCache(Store store, TopicRules changelog, Runnable onMaybeNewKey) {
    this.store = new StoreReader(store, ranges, onMaybeNewKey);
    this.changelog = changelog;
  }

  /** From now on, decodes whatever it saves, and keeps no object beyond a cut. */
  void decodeInEachEpoch() {
    decodesInEachEpoch = true;
  }

  /** Returns the builder for the key of the next lookup. */
  StoredKey key() {
    return scratch;
  }

  CellTable table() {
    return table;
  }

  @Nullable Cell cached(StoredKey key) {
    Cell cell = table.find(key, key.hash());
    lookups++;
    if (cell != null && cell.uses < 2) {
      cell.uses++;
    }
    return cell;
  }

  /** Returns the key's cell, reading the store if need be. It is valid until {@link #shrinkTo}. */
  Cell load(StoredKey key, ValueCodec codec) {
    Cell cell = cached(key);
    if (cell == null) {
      byte[] bytes = key.toArray();
      cell = add(bytes, key.hash(), codec, store.get(bytes));
      cell.uses = 1;
    }
    return cell;
  }

  /** As {@link #load}, but it is no sign that the key is hot. */
  Cell loadAgain(StoredKey key, ValueCodec codec) {
    Cell cell = table.find(key, key.hash());
    return cell != null ? cell : load(key, codec);
  }

  /**
   * Returns the key's object, which no one may change, and caches nothing. The benchmark is join.
   */
  @Nullable Object look(StoredKey key, ValueCodec codec) {
    Cell cell = cached(key);
    if (cell != null) {
      return peek(cell);
    }
    byte[] stored = store.get(key.toArray());
    return stored == null ? null : codec.decode(stored);
  }

  boolean has(StoredKey key) {
    Cell cell = cached(key);
    return cell != null ? cell.exists() : store.get(key.toArray()) != null;
  }

  /** Returns the key's cell without reading the store, which is known to hold {@code stored}. */
  Cell known(StoredKey key, ValueCodec codec, byte @Nullable [] stored) {
    Cell cell = cached(key);
    return cell != null ? cell : add(key.toArray(), key.hash(), codec, stored);
  }

  private Cell add(byte[] key, int hash, ValueCodec codec, byte @Nullable [] stored) {
    Cell cell = new Cell(key, hash, codec, stored);
    table.add(cell);
    return cell;
  }

  /** Makes a cell for the key unless there is one, to be filled by {@link #fill} before any use. */
  void reserve(StoredKey key, ValueCodec codec, List<Cell> unfilled) {
    int hash = key.hash();
    if (table.find(key, hash) == null) {
      unfilled.add(add(key.toArray(), hash, codec, null));
    }
  }

  /** Reads the reserved cells from the store in one call. */
  void fill(List<Cell> unfilled) {
    store.fill(unfilled, table);
  }

  Changes scanStore(byte[] from, byte[] toExclusive, int limit) {
    return store.scan(from, toExclusive, limit);
  }

  /** Returns the first written entry from this key on that the store lacks. */
  @Nullable Cell firstUnapplied(byte[] from) {
    lookups++;
    return unapplied.firstFrom(from);
  }

  Unapplied unapplied() {
    return unapplied;
  }

  /** Throws the store's fault again, if it has had one. */
  public void checkHealthy() {
    store.checkHealthy();
  }

  /** Returns the cell's object for user code, or null if it has none. */
  @Nullable Object read(Cell cell) {
    Object value = peek(cell);
    if (value != null && cell.codec.mayChangeInPlace(value)) {
      touch(cell);
    }
    return value;
  }

  /** As {@link #read}, for a caller that will not change the object. */
  @Nullable Object peek(Cell cell) {
    if (cell.value == null && !cell.written && cell.stored != null) {
      cell.value = cell.codec.decode(cell.stored);
    }
    return cell.value;
  }

  /**
   * Returns the object of an entry that was just read from the store, for user code. It enters the
   * cache only if it must be watched, so that a long scan takes no memory.
   */
  @Nullable Object readPassing(byte[] key, ValueCodec codec, byte[] stored) {
    Cell cell = cached(scratch.of(key));
    if (cell == null) {
      Object value = codec.decode(stored);
      if (!codec.mayChangeInPlace(value)) {
        return value;
      }
      cell = known(scratch.of(key), codec, stored);
      cell.value = value;
    }
    return read(cell);
  }

  /** Sets the cell's object; null deletes it. */
  void write(Cell cell, @Nullable Object value) {
    cell.value = value;
    cell.written = true;
    cell.initialCopy = false;
    touch(cell);
  }

  /** As {@link #write}, for a cell that scans must see. */
  void writeScannable(Cell cell, @Nullable Object value) {
    write(cell, value);
    unapplied.add(cell);
  }

  /** Returns the {@link #bytes} up to which a run of deletions should load each of its cells. */
  long ceilingOfDeletions() {
    return bytes() + (long) LARGE_VALUES_BEFORE_A_RANGE * largeBytes();
  }

  /** Deletes all cells of a range, and loads none. The commit thread finds those in the store. */
  void deleteRange(byte[] from, byte[] toExclusive) {
    Changes.Range range = new Changes.Range(from, toExclusive);
    for (Cell cell : table.within(range)) {
      write(cell, null);
    }
    ranges.add(range);
  }

  private void touch(Cell cell) {
    if (!cell.touched) {
      cell.touched = true;
      touched.add(cell);
      touchedBytes += costOf(cell) + cell.codec.likelyBytes();
    }
    if (recent != null) {
      recent.add(cell);
    }
  }

  private static long costOf(Cell cell) {
    return cell.weight() + (cell.uses < 2 ? COLD_CELL_BYTES : 0);
  }

  /** Counts memory toward the open epoch that will become changes at the cut. */
  void charge(long bytes) {
    touchedBytes += bytes;
    chargedBytes += bytes;
    noteAddition();
  }

  /** Sets who hears of each entry, element or timer that a step adds. It may throw. */
  public void onAddition(Runnable listener) {
    onAddition = listener;
  }

  void noteAddition() {
    onAddition.run();
  }

  /** Returns a number that grows as the heap does while one record is processed. */
  public long growthBytes() {
    return bytes() + chargedBytes;
  }

  /** Returns what the cell would be stored as if the epoch were cut now. */
  byte @Nullable [] encode(Cell cell) {
    if (cell.value == null) {
      return cell.written ? null : cell.stored;
    }
    byte[] encoded = cell.codec.encode(cell.value);
    if (cell.initialCopy && Arrays.equals(encoded, cell.codec.initial())) {
      return null;
    }
    Shrinker shrinker =
        encoded.length > largeBytes() ? shrinkers.get(StateIds.of(cell.key, 0)) : null;
    if (shrinker != null && shrinker.shrink(StoredKeys.recordKeyOf(cell.key), cell.value)) {
      encoded = cell.codec.encode(cell.value);
    }
    changelog.checkSize(cell.codec.subject(), cell.key, encoded, NO_HEADERS);
    return encoded;
  }

  void whenLarge(int state, Shrinker shrinker) {
    shrinkers.put(state, shrinker);
  }

  /** Returns the size from which a built-in step splits a value. */
  public int largeBytes() {
    return Math.min(LARGE_BYTES, maxRecordBytes() / 4);
  }

  public int maxRecordBytes() {
    return changelog.maxRecordBytes();
  }

  /** Returns roughly how much the open epoch's changes take. */
  public long touchedBytes() {
    return savedBytes + touchedBytes;
  }

  /**
   * Makes all changes safe from {@link #rollBack}. If a value cannot be encoded or is too large,
   * this throws and saves none.
   */
  public void save() {
    checkHealthy();
    List<Cell> cells = touched;
    List<byte @Nullable []> encoded = encodeTouched();
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      byte[] bytes = encoded.get(i);
      if (!Arrays.equals(bytes, cell.stored)
          || (bytes != null && ranges.deletedSinceSavepoint(cell.key))) {
        table.setStored(cell, bytes);
        if (cell.changedInEpoch != OPEN_EPOCH) {
          cell.changedInEpoch = OPEN_EPOCH;
          saved.add(cell);
          savedBytes += costOf(cell);
        }
      }
      if (bytes == null) {
        cell.value = null;
        table.noteEmptied();
      }
      cell.untouch();
    }
    ranges.save();
    touched = new ArrayList<>();
    touchedBytes = 0;
    recent = null;
  }

  /** A shrinker may touch further cells, and change one that has been encoded already. */
  private List<byte @Nullable []> encodeTouched() {
    List<byte @Nullable []> encoded = new ArrayList<>(touched.size());
    Set<Cell> stale = Set.of();
    do {
      List<Cell> shrinkersTouched = new ArrayList<>();
      recent = shrinkersTouched;
      for (int i = 0, known = touched.size(); i < known; i++) {
        Cell cell = touched.get(i);
        if (i == encoded.size()) {
          encoded.add(encodeToSave(cell));
        } else if (stale.contains(cell)) {
          encoded.set(i, encodeToSave(cell));
        }
      }
      stale = new HashSet<>(shrinkersTouched);
    } while (!stale.isEmpty());
    return encoded;
  }

  private byte @Nullable [] encodeToSave(Cell cell) {
    byte[] bytes = encode(cell);
    if (decodesInEachEpoch && bytes != null && !Arrays.equals(bytes, cell.stored)) {
      cell.codec.decode(bytes);
    }
    return bytes;
  }

  /** Saves as {@link #save} does, ends the open epoch, and returns its changes. */
  public Changes seal(long epoch) {
    save();
    Changes changes = new Changes(saved.size());
    for (Cell cell : saved) {
      changes.add(cell.key, cell.stored);
      cell.changedInEpoch = epoch;
      if (cell.uses < 2) {
        // The cell stays until the commit, and the collector would copy its objects for nothing.
        cell.value = null;
      }
    }
    changes.setDeletedRanges(ranges.seal(epoch));
    saved = new ArrayList<>();
    savedBytes = 0;
    if (decodesInEachEpoch) {
      table.forgetObjects();
    }
    return changes;
  }

  /** Returns to the last savepoint, from changes in place too. */
  public void rollBack() {
    for (Cell cell : touched) {
      unapplied.rolledBack(cell);
      cell.value = null;
      cell.untouch();
    }
    touched = new ArrayList<>();
    touchedBytes = 0;
    recent = null;
    ranges.rollBack().forEach(this::readAgain);
  }

  /** Mends what was taken for missing while a range was deleted. */
  private void readAgain(Changes.Range range) {
    unapplied.gaps.clear();
    for (Cell cell : table.within(range)) {
      if (cell.stored == null && cell.changedInEpoch <= appliedEpoch) {
        table.setStored(cell, store.get(cell.key));
      }
    }
  }

  /**
   * Until the next savepoint or rollback, makes each stateful step throw at once what the cut would
   * throw.
   */
  public void checkAfterEachStep() {
    recent = new ArrayList<>();
  }

  /** Called as a stateful step returns. */
  public void stepEnded() {
    if (recent != null) {
      for (int i = 0; i < recent.size(); i++) {
        encode(recent.get(i));
      }
      recent.clear();
    }
  }

  /** Notes that the store now holds every epoch up to this one. */
  public void applied(long epoch) {
    appliedEpoch = epoch;
    unapplied.applied(epoch);
  }

  /** Adds the lookups since the last call to the two counts. */
  public void count(LongAdder hits, LongAdder misses) {
    long storeReads = store.takeReads();
    hits.add(Math.max(0, lookups - storeReads));
    misses.add(storeReads);
    lookups = 0;
  }

  /** Returns roughly how much heap the cache takes. */
  public long bytes() {
    return table.bytes() + besideBytes;
  }

  /** Notes a change in what steps keep on the heap about their state, which cells make room for. */
  public void holdBeside(long moreBytes) {
    besideBytes += moreBytes;
  }

  /** Evicts what the store has. Call it only between records, when no step holds a cell. */
  public void shrinkTo(long targetBytes) {
    table.shrinkTo(
        targetBytes - besideBytes,
        cell -> cell.touched || cell.scannable || cell.changedInEpoch > appliedEpoch);
  }
}
