/**
 * Starts the broker and the engines, feeds them and measures them. Start at {@link
 * dev.semel.bench.meter.Meter}. A meter runs in the driver's process, and sees an engine only from
 * outside.
 */
@NullMarked
package dev.semel.bench.meter;

import org.jspecify.annotations.NullMarked;
