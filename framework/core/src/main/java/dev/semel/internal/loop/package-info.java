/**
 * Work that one thread does a step at a time, and the only source of threads and clocks. Start at
 * {@link dev.semel.internal.loop.Loop}. The simulator replaces the {@link
 * dev.semel.internal.loop.Scheduler}, and so drives every loop on one thread.
 *
 * <p>Thread: a loop's own. Others only post it mail.
 */
@NullMarked
package dev.semel.internal.loop;

import org.jspecify.annotations.NullMarked;
