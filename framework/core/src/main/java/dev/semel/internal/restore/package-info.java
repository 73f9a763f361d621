/**
 * Brings stores level with their changelogs, and keeps those that no task has. Start at {@link
 * dev.semel.internal.restore.Restore}.
 *
 * <p>Thread: a worker's restore thread, or the instance's standby thread. They pass stores through
 * the {@link dev.semel.internal.restore.StoreRegistry}, which is thread-safe.
 */
@NullMarked
package dev.semel.internal.restore;

import org.jspecify.annotations.NullMarked;
