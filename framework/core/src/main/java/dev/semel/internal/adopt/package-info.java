/**
 * Takes over from a stopped Kafka Streams application. Start at {@link
 * dev.semel.internal.adopt.Adoption}. Nothing here writes to the application's group or topics.
 *
 * <p>Thread: the command's.
 */
@NullMarked
package dev.semel.internal.adopt;

import org.jspecify.annotations.NullMarked;
