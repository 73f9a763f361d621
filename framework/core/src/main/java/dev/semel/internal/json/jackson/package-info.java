/**
 * The additions to Jackson that need no knowledge of the serde: exact numbers, times, trees, and
 * the kinds of collections. Start at {@link dev.semel.internal.json.jackson.StrictMapper}.
 *
 * <p>Thread: any, as for Jackson's own parts.
 */
@NullMarked
package dev.semel.internal.json.jackson;

import org.jspecify.annotations.NullMarked;
