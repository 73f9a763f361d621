/**
 * The command that lists dead letters and feeds them back. Start at {@link
 * dev.semel.cli.redrive.Redrive}.
 */
@NullMarked
package dev.semel.cli.redrive;

import org.jspecify.annotations.NullMarked;
