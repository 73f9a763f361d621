/**
 * All that the runtime needs of Kafka, as small interfaces, and the only user of Kafka's clients.
 * Start at {@link dev.semel.internal.kafka.Clients}. Every failure leaves this package as a {@link
 * dev.semel.internal.kafka.KafkaFault} or a {@link dev.semel.SemelException}.
 *
 * <p>Thread: a reader or a writer belongs to the one loop that asked for it. Any thread may ask the
 * cluster. Calls block.
 */
@NullMarked
package dev.semel.internal.kafka;

import org.jspecify.annotations.NullMarked;
