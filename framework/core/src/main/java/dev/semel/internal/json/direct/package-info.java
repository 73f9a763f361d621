/**
 * Reads and writes the usual types straight from and to bytes, with Jackson's results. Start at
 * {@link dev.semel.internal.json.direct.DirectJson}. What it cannot do it leaves to Jackson.
 *
 * <p>Thread: any. What is shared is immutable.
 */
@NullMarked
package dev.semel.internal.json.direct;

import org.jspecify.annotations.NullMarked;
