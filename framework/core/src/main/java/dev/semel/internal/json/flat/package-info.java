/**
 * Reads and writes flat records of scalars, faster than Jackson and with the same bytes. Start at
 * {@link dev.semel.internal.json.flat.FlatRecord}. What it cannot do it leaves to Jackson.
 *
 * <p>Thread: any. What is shared is immutable.
 */
@NullMarked
package dev.semel.internal.json.flat;

import org.jspecify.annotations.NullMarked;
