/**
 * Copies of stores, kept elsewhere, from which a restore can begin. Start at {@link
 * dev.semel.internal.snapshot.Snapshots}. A snapshot is only an old store: it has nothing but
 * committed data, and its own checkpoint. So it needs no fence, and no fault here stops a pipeline.
 *
 * <p>Thread: the snapshot thread uploads, and each download has threads of its own.
 */
@NullMarked
package dev.semel.internal.snapshot;

import org.jspecify.annotations.NullMarked;
