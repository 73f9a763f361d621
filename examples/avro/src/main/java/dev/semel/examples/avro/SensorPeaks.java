package dev.semel.examples.avro;

import dev.semel.Context;
import dev.semel.Message;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/**
 * Writes each reading that is its sensor's highest so far. Readings are keyed by sensor, and may
 * have either of two schemas.
 */
public final class SensorPeaks implements PipelineProvider {
  static final Schema FIRST_READING =
      SchemaBuilder.record("Reading").fields().requiredDouble("celsius").endRecord();
  static final Schema READING =
      SchemaBuilder.record("Reading")
          .fields()
          .requiredDouble("celsius")
          .nullableString("room", "unknown")
          .endRecord();

  private static final Serde<GenericRecord> AVRO = AvroSerdes.of(READING, FIRST_READING);

  static final Topic<String, GenericRecord> READINGS = Topic.of("readings", Serdes.String(), AVRO);
  static final Topic<String, GenericRecord> PEAKS = Topic.of("sensor-peaks", Serdes.String(), AVRO);

  private static final State<ValueState<GenericRecord>> PEAK =
      State.value(
          "peak",
          AVRO,
          new GenericRecordBuilder(READING).set("celsius", Double.NEGATIVE_INFINITY).build());

  @Override
  public Pipeline pipeline() {
    Pipeline pipeline = Pipeline.named("sensor-peaks").onFailure(OnFailure.deadLetter());
    pipeline.read(READINGS).process(SensorPeaks::compare, PEAK).write(PEAKS);
    return pipeline;
  }

  private static void compare(
      Message<String, GenericRecord> reading, Context<String, GenericRecord> context) {
    ValueState<GenericRecord> peak = context.state(PEAK);
    if ((double) reading.value().get("celsius") > (double) peak.get().get("celsius")) {
      peak.set(reading.value());
      context.emit(reading.value());
    }
  }
}
