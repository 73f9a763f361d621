/**
 * Tumbling, hopping, calendar and session windows. Start at {@link
 * dev.semel.internal.window.WindowStep}.
 *
 * <p>Thread: processing.
 */
@NullMarked
package dev.semel.internal.window;

import org.jspecify.annotations.NullMarked;
