/**
 * Where event time comes from, and the steps that only wait for it: sources, silence, timers,
 * sorts, expiry and deduplication. Start at {@link dev.semel.internal.time.TimedSource}.
 *
 * <p>A source marks a record that is behind its watermark, and each step decides by that mark
 * whether it can still take it. None but an author's timers can tell how soon after its time an
 * entry fires.
 *
 * <p>Thread: processing. The {@link dev.semel.internal.time.SourceWatermarks} are immutable, and
 * come from the watermark thread.
 */
@NullMarked
package dev.semel.internal.time;

import org.jspecify.annotations.NullMarked;
