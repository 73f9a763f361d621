/**
 * A pipeline whose input, state and output are Avro. Any Kafka {@code Serde} fits in the same way,
 * a schema registry's too. Start at {@link dev.semel.examples.avro.SensorPeaks}.
 */
@NullMarked
package dev.semel.examples.avro;

import org.jspecify.annotations.NullMarked;
