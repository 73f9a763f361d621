/**
 * Local state on disk, and the only user of RocksDB. Start at {@link
 * dev.semel.internal.store.Store}. A store only ever receives committed changes, and has all up to
 * its checkpoint, so after any crash the changelog's tail makes it whole.
 *
 * <p>Thread: a store is thread-safe. The restore, standby or commit thread writes it, and the
 * processing thread and queries read it.
 */
@NullMarked
package dev.semel.internal.store;

import org.jspecify.annotations.NullMarked;
