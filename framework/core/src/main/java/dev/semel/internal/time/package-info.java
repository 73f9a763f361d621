/**
 * The operators that work in time: sources with watermarks, windows, joins, timers and expiry. Each
 * puts work off through {@link dev.semel.internal.operator.TimerService}. A source marks a record
 * that is behind its watermark, and each operator decides by that mark whether it can still take
 * it. None but an author's timers can tell how soon after its time an entry fires.
 */
@NullMarked
package dev.semel.internal.time;

import org.jspecify.annotations.NullMarked;
