/**
 * Turns CSV, TSV and JSON Lines files into rows of JSON. Start at {@link
 * dev.semel.cli.file.DataFile}. Memory is bounded by the size of one row, and what cannot be read
 * with confidence is refused with its line.
 */
@NullMarked
package dev.semel.cli.file;

import org.jspecify.annotations.NullMarked;
