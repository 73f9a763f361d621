/**
 * How far event time has come at each input and each step of a task. Start at {@link
 * dev.semel.internal.watermark.Horizon}.
 *
 * <p>Thread: processing.
 */
@NullMarked
package dev.semel.internal.watermark;

import org.jspecify.annotations.NullMarked;
