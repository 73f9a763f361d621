package dev.semel.examples.avro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Topic;
import dev.semel.testing.SimulatedTest;
import dev.semel.testing.Simulation;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.common.serialization.Serdes;

class SensorPeaksTest {
  private static GenericRecord reading(double celsius, String room) {
    return new GenericRecordBuilder(SensorPeaks.READING)
        .set("celsius", celsius)
        .set("room", room)
        .build();
  }

  @SimulatedTest(faultSchedules = 10)
  void readsBothSchemasAndSetsAsideWhatIsNeither(Simulation simulation) {
    var earlier = Topic.of("readings", Serdes.String(), AvroSerdes.of(SensorPeaks.FIRST_READING));

    simulation
        .start(new SensorPeaks().pipeline())
        .send(
            earlier,
            "s1",
            new GenericRecordBuilder(SensorPeaks.FIRST_READING).set("celsius", 20.5).build())
        .send(SensorPeaks.READINGS, "s1", reading(19, "hall"))
        .send(Topic.json("readings", String.class), "s1", "not Avro")
        .send(SensorPeaks.READINGS, "s1", reading(23, "hall"));

    assertThat(simulation.values(SensorPeaks.PEAKS, "s1"))
        .containsExactly(reading(20.5, "unknown"), reading(23, "hall"));
    assertThat(simulation.deadLetters()).hasSize(1);
  }
}
