package dev.semel.internal.store;

import dev.semel.internal.model.Changes;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One task's committed state. One thread may write while another reads. Every method may throw a
 * {@link StoreFault}, and all do once the store is closed.
 */
public interface Store extends AutoCloseable {
  /** Returns how far the store reaches, or null if nothing was ever applied. */
  @Nullable Checkpoint checkpoint();

  byte @Nullable [] get(byte[] key);

  /** Returns the keys' values in the keys' order, with null for a missing one. */
  List<byte @Nullable []> getAll(List<byte[]> keys);

  /** Returns up to {@code limit} entries of the range, in unsigned byte order. */
  Changes scan(byte[] from, byte[] toExclusive, int limit);

  /**
   * As {@link #scan}, for any thread and with no lasting cost to the store's owner. It may end
   * early once it has more than {@code maxBytes}. Its entries are all as of one epoch.
   */
  default Changes peek(byte[] from, byte[] toExclusive, int limit, long maxBytes) {
    return scan(from, toExclusive, limit);
  }

  /**
   * Gives, a page at a time, the further deletions that the {@linkplain Changes#deletedRanges
   * ranges} of the next changes stand for. Only for the thread that writes.
   */
  default void expandRanges(Changes changes, Consumer<Changes> pages) {
    changes.deletedRanges().forEach(range -> RangeDeletion.expand(range, changes, this, pages));
  }

  /**
   * Writes committed changes and the checkpoint that they reach, all or nothing. Only a {@link
   * WriteBackStore} takes ranges.
   *
   * @param fromOffset where the caller holds the store to end; any other batch is refused
   */
  void apply(Changes changes, long fromOffset, Checkpoint reached);

  /** As {@link #apply}, for a restore, which should not be slowed to shorten the next one. */
  default void applyInBulk(Changes changes, long fromOffset, Checkpoint reached) {
    apply(changes, fromOffset, reached);
  }

  /** Lets the coming writes run further ahead of the compactions, until those have caught up. */
  default void expectBurst() {}

  /** Begins to put all that was applied on disk. */
  void flush();

  /**
   * Uses a few idle milliseconds to shorten a crash's replay, and returns whether more would help.
   */
  default boolean tidy() {
    return false;
  }

  /** Moves what is only in memory toward the disk, to bound a crash's replay. Once a second. */
  void tick();

  /** Returns whether it is open and has shown no fault. Throws nothing. */
  boolean sound();

  /**
   * Makes a new directory, on the same disk, with the files of a store that reaches as far as this
   * one does. Any thread may ask, while changes are applied.
   *
   * @return a checkpoint that the copy reaches at least, or null if nothing was ever applied
   */
  default @Nullable Checkpoint saveTo(Path directory) {
    throw new StoreFault("The store has no files.", false, null);
  }

  /**
   * Takes such a directory in place of all that it holds. If that cannot be opened, it is empty.
   */
  default void replaceWith(Path directory) {
    throw new StoreFault("The store has no files.", false, null);
  }

  /** Empties the store, so that it can be rebuilt. */
  void wipe();

  @Override
  void close();
}
