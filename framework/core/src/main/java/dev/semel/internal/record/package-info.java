/**
 * A record on its way through the steps, and the serdes of its topic. Start at {@link
 * dev.semel.internal.record.RecordContext}.
 *
 * <p>Thread: processing. A topic's description is immutable.
 */
@NullMarked
package dev.semel.internal.record;

import org.jspecify.annotations.NullMarked;
