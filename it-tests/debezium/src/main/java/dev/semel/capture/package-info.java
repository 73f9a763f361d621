/** Runs Debezium's engine, which needs a class path of its own. */
@NullMarked
package dev.semel.capture;

import org.jspecify.annotations.NullMarked;
