package dev.semel.internal.rescale;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.StateIds;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.move.Entry;
import dev.semel.internal.state.StoredKeys;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
import dev.semel.internal.store.Stores;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** A store on the command's own disk, which takes single writes cheaply. */
final class Scratch implements AutoCloseable {
  private static final int PAGE_ENTRIES = 4_096;
  private static final long PAGE_BYTES = 4 << 20;

  private final Store store;
  private final Map<Bytes, byte[]> unwritten = new HashMap<>();
  private long unwrittenBytes;
  private long writes;

  Scratch(Stores stores, String name) {
    this.store = requireNonNull(stores.tryOpen(new TaskId(name, 0)));
    store.wipe();
  }

  void apply(Changes changes) {
    store.applyInBulk(changes, writes, new Checkpoint(Uuid.ONE_UUID, writes + 1, 0));
    writes++;
  }

  void put(int state, Entry entry) {
    byte[] key = StoredKeys.of(state, entry);
    unwritten.put(Bytes.wrap(key), entry.value());
    unwrittenBytes += key.length + entry.value().length;
    if (unwritten.size() >= PAGE_ENTRIES || unwrittenBytes >= PAGE_BYTES) {
      write();
    }
  }

  private void write() {
    Changes changes = new Changes(unwritten.size());
    unwritten.forEach((key, value) -> changes.add(key.get(), value));
    apply(changes);
    unwritten.clear();
    unwrittenBytes = 0;
  }

  byte @Nullable [] get(int state, byte[] key, byte[] subkey) {
    byte[] stored = StoredKeys.of(state, new Entry(key, subkey, Entry.NONE));
    byte[] value = unwritten.get(Bytes.wrap(stored));
    return value != null ? value : store.get(stored);
  }

  /** Visits a state's entries in order. */
  void forEach(int state, Consumer<Entry> visitor) {
    write();
    byte[] end = StateIds.startOf(state + 1);
    Changes page = store.peek(StateIds.startOf(state), end, PAGE_ENTRIES, PAGE_BYTES);
    while (page.size() > 0) {
      for (int i = 0; i < page.size(); i++) {
        visitor.accept(StoredKeys.entryOf(page.key(i), requireNonNull(page.value(i))));
      }
      byte[] last = page.key(page.size() - 1);
      page = store.peek(Arrays.copyOf(last, last.length + 1), end, PAGE_ENTRIES, PAGE_BYTES);
    }
  }

  /** Also frees its room on the disk. */
  @Override
  public void close() {
    try (store) {
      if (store.sound()) {
        store.wipe();
      }
    }
  }
}
