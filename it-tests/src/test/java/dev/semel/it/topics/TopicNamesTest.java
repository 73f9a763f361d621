package dev.semel.it.topics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Names that are legal, and still give trouble. */
class TopicNamesTest extends PipelineTest {
  /** Kafka takes '.' and '_' for the same. */
  @Test
  void aRouteToANameThatCollidesIsADeadLetter() throws Exception {
    kafka.createTopic(input, 1);
    kafka.createTopic(name + ".1", 1);
    sendNumbers(0, 3, 1);
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(numbersIn)
        .route(n -> Topic.json(name + "_" + n, Long.class));

    runToEnd(pipeline);

    assertThat(kafka.values(name + "_0")).containsExactly("0");
    assertThat(kafka.values(name + "_2")).containsExactly("2");
    var letters = kafka.read(name + "-dead-letters");
    assertThat(letters)
        .singleElement()
        .satisfies(letter -> assertThat(letter.value()).isEqualTo("1"));
    assertThat(letters.get(0).headers())
        .anySatisfy(
            header -> assertThat(TestKafka.text(header.value())).contains(name + "_1", "collides"));
  }

  @Test
  void anInputWithTheLongestNameNeedsOnlyAStageName() throws Exception {
    String longest = name + "x".repeat(249 - name.length());
    kafka.createTopic(longest, 1);
    kafka.send(longest, "k", "0");
    Topic<String, Long> topic = Topic.json(longest, Long.class);
    pipeline.read(topic).aggregate("count", Aggregate.count()).write(numbersOut);

    assertThat(failureOf(pipeline)).hasMessageContainingAll(longest, "inStage(");

    Pipeline named = Pipeline.named(name).onFailure(OnFailure.deadLetter());
    named.read(topic).inStage("short").aggregate("count", Aggregate.count()).write(numbersOut);
    runToEnd(named);
    Pipeline stateless = Pipeline.named(name + "b");
    stateless.read(topic).write(numbersOut);
    runToEnd(stateless);
    awaitOutput(List.of("1", "0"));
  }
}
