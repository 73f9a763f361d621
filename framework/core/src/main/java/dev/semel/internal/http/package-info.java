/**
 * An instance's HTTP endpoints and dashboard. Start at {@link dev.semel.internal.http.Routes}.
 * Every route only reads.
 *
 * <p>Thread: the HTTP server's.
 */
@NullMarked
package dev.semel.internal.http;

import org.jspecify.annotations.NullMarked;
