/** Makes other people's text safe to show on a terminal. */
@NullMarked
package dev.semel.cli.text;

import org.jspecify.annotations.NullMarked;
