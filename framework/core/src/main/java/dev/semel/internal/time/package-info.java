/**
 * The operators that work in time: sources with watermarks, windows, joins, timers and expiry. Each
 * puts work off through {@link dev.semel.internal.operator.Alarms}. Lateness is decided at the
 * source, so no operator here gets a record below the watermark, and but for an author's timers
 * none can tell how soon after its time an entry fires.
 */
@NullMarked
package dev.semel.internal.time;

import org.jspecify.annotations.NullMarked;
