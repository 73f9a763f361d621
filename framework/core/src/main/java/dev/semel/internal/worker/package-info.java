/**
 * One consumer, one producer and their tasks, run by four loops. Start at {@link
 * dev.semel.internal.worker.Worker}. Each piece of state has one owning loop, and each loop has an
 * interface that lists its mail.
 *
 * <p>Thread: poll, processing, commit and restore. Each class names its own.
 */
@NullMarked
package dev.semel.internal.worker;

import org.jspecify.annotations.NullMarked;
