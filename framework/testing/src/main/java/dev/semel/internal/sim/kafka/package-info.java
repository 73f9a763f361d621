/**
 * A model of the parts of Kafka that the guarantee rests on, behind the runtime's own interfaces.
 * Start at {@link dev.semel.internal.sim.kafka.ModelKafka}. KafkaContractTest holds it to a real
 * broker's behaviour.
 */
@NullMarked
package dev.semel.internal.sim.kafka;

import org.jspecify.annotations.NullMarked;
