/**
 * Sees to it that equal keys meet, and that different ones do not. Start at {@link
 * dev.semel.internal.key.KeyGuard}.
 *
 * <p>State is stored under the bytes that a key came with, in the partition where it arrived.
 * Nothing here changes either, since stored state depends on both. It notices when they would split
 * one key in two, and stops the pipeline before that commits.
 *
 * <p>Thread: processing. The ledger is shared with the commit threads, and is thread-safe.
 */
@NullMarked
package dev.semel.internal.key;

import org.jspecify.annotations.NullMarked;
