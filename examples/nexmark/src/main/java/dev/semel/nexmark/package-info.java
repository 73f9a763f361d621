/**
 * The queries of Nexmark, an online auction, on Semel's public API alone, and a generator of its
 * events. Start at {@link dev.semel.nexmark.Queries}.
 */
@NullMarked
package dev.semel.nexmark;

import org.jspecify.annotations.NullMarked;
