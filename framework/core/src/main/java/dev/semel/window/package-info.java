/**
 * Event time: where a record's time comes from, and the windows and joins that go by it. Start at
 * {@link dev.semel.window.EventTime}.
 */
@NullMarked
package dev.semel.window;

import org.jspecify.annotations.NullMarked;
