/**
 * The {@code semel} command. Start at {@link dev.semel.cli.Main}. Results go to stdout through
 * {@code Output}, all else to stderr, and a command fails by throwing.
 */
@NullMarked
package dev.semel.cli;

import org.jspecify.annotations.NullMarked;
