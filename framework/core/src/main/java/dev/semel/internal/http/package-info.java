/**
 * An instance's HTTP endpoints and dashboard, and the start of an instance with all that watches
 * it. Start at {@link dev.semel.internal.http.StartedInstance}. Every route only reads.
 */
@NullMarked
package dev.semel.internal.http;

import org.jspecify.annotations.NullMarked;
