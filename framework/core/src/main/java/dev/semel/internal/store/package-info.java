/**
 * Local state on disk, and the only user of RocksDB. Start at {@link
 * dev.semel.internal.store.Store}. A store only ever receives committed changes, each batch with
 * the changelog offset that it reaches, so after any crash it is an older true state.
 */
@NullMarked
package dev.semel.internal.store;

import org.jspecify.annotations.NullMarked;
