/**
 * Spans by OpenTelemetry, whose classes are loaded only if tracing is on.
 *
 * <p>Thread: any.
 */
@NullMarked
package dev.semel.internal.tracing;

import org.jspecify.annotations.NullMarked;
