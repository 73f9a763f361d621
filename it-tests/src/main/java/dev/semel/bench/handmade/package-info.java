/**
 * Nexmark's timed queries as someone would write them for speed, still on Semel's public API alone.
 * Like the peers' handmade ones, they keep many keys in one stored value.
 */
@NullMarked
package dev.semel.bench.handmade;

import org.jspecify.annotations.NullMarked;
