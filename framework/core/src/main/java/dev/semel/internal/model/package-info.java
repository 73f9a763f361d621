/**
 * The values that pass between threads and packages. Start at {@link
 * dev.semel.internal.model.InputBatch}.
 *
 * <p>Thread: any. Each value is filled by one thread, handed over whole, and not changed
 * afterwards.
 */
@NullMarked
package dev.semel.internal.model;

import org.jspecify.annotations.NullMarked;
