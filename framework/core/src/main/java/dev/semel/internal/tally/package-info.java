/**
 * The aggregates of tables, which can take a row out again. Start at {@link
 * dev.semel.internal.tally.Tally}.
 *
 * <p>Thread: processing. A tally itself is immutable.
 */
@NullMarked
package dev.semel.internal.tally;

import org.jspecify.annotations.NullMarked;
