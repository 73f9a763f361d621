package dev.semel.it.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.it.PipelineTest;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Two versions of a pipeline in one group. */
class RollTest extends PipelineTest {
  private final Topic<String, Long> counts = Topic.json(name + "-counts", Long.class);

  private Pipeline copyingAndCounting() {
    Pipeline job = Pipeline.named(name);
    var numbers = job.read(numbersIn);
    numbers.write(numbersOut);
    numbers.aggregate("count", Aggregate.count()).write(counts);
    return job;
  }

  private void sendTo(int partition) {
    kafka.send(List.of(new ProducerRecord<>(input, partition, "k" + partition, "1")));
  }

  @Test
  void aNewStateMissesNoRecordWhenItsTaskFallsBackToTheEarlierVersion() throws Exception {
    kafka.createTopic(input, 2);
    Running earlier = start(copying());
    awaitPartitions(earlier, 2);
    Running later = start(copyingAndCounting(), "state.dir", scratch.resolve("b"));
    awaitPartitions(later, 1);
    int moved = later.progress().get(0).partition().partition();
    sendTo(moved);
    eventually(() -> assertThat(kafka.values(counts.name())).containsExactly("1"));

    later.close();
    sendTo(moved);
    sendTo(1 - moved);
    String waiting = "leaves the task " + input + "-" + moved + " to a later version";
    eventually(
        () -> assertThat(logged().contains(waiting) || kafka.values(output).size() == 3).isTrue());
    eventually(() -> assertThat(kafka.valuesByKey(output)).containsKey("k" + (1 - moved)));
    eventually(
        () ->
            assertThat(earlier.readiness().obstacles())
                .as("or the roll would wait for it")
                .isEmpty());
    earlier.close();
    sendTo(moved);
    runToEnd(copyingAndCounting(), "state.dir", scratch.resolve("b"));

    eventually(() -> assertThat(kafka.values(output)).hasSize(4));
    assertThat(kafka.valuesByKey(counts.name()).get("k" + moved)).containsExactly("1", "2", "3");
  }
}
