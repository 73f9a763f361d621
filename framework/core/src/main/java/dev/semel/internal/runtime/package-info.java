/**
 * Workers, their tasks and their threads. Start at {@link dev.semel.internal.runtime.Worker}. Each
 * piece of state has one owning loop, the others send it mail, and time and threads come from a
 * {@link dev.semel.internal.runtime.Scheduler}, so that one thread can drive it all.
 */
@NullMarked
package dev.semel.internal.runtime;

import org.jspecify.annotations.NullMarked;
