/**
 * Reads the JSON of Debezium's change events. Start at {@link
 * dev.semel.internal.debezium.ChangeEvents}.
 *
 * <p>Thread: processing.
 */
@NullMarked
package dev.semel.internal.debezium;

import org.jspecify.annotations.NullMarked;
