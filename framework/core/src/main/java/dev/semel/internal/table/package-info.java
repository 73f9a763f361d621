/**
 * The steps of tables. Between them travel only upserts: a key, with its row or null. Two rules
 * keep them right. A step takes back only bytes that it has stored, and never what a function makes
 * of an old row. And it applies a change at once, but computes the result later, as a {@link
 * dev.semel.internal.operator.Marks mark}. Start at {@link dev.semel.internal.table.KeyJoin}.
 *
 * <p>Thread: processing.
 */
@NullMarked
package dev.semel.internal.table;

import org.jspecify.annotations.NullMarked;
