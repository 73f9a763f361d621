/**
 * Pipelines as an author writes them, on the public API alone. Start with {@link
 * dev.semel.examples.Ledger}.
 */
@NullMarked
package dev.semel.examples;

import org.jspecify.annotations.NullMarked;
