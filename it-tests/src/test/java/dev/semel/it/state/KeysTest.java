package dev.semel.it.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.it.PipelineTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a start learns of keys from a real changelog and control topic. */
class KeysTest extends PipelineTest {
  record Key(long shop, long item) {}

  record Swapped(long item, long shop) {}

  private <K> Pipeline countingBy(Class<K> type, K key) {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn)
        .keyBy(n -> key)
        .shuffle(Topic.of("by", Json.serde(type), Json.serde(Long.class)))
        .aggregate("count", Aggregate.count())
        .keyBy(count -> "all")
        .write(numbersOut);
    return job;
  }

  @Test
  void swappingTheFieldsOfAKeyIsRefused() throws Exception {
    kafka.createTopic(input, 2);
    sendNumbers(0, 2, 1);
    runToEnd(countingBy(Key.class, new Key(1, 7)));
    sendNumbers(2, 3, 1);

    assertThat(failureOf(countingBy(Swapped.class, new Swapped(7, 1))))
        .hasMessageContainingAll("state 'count'", "{\"shop\":1,\"item\":7}");

    runToEnd(countingBy(Key.class, new Key(1, 7)));
    awaitOutput(List.of("1", "2", "3"));
  }

  @Test
  void aSecondSpellingStopsALaterRunOnAnotherDisk() throws Exception {
    kafka.createTopic(input, 2);
    pipeline
        .read(Topic.of(input, Json.serde(Key.class), Json.serde(Long.class)))
        .aggregate("count", Aggregate.count())
        .keyBy(count -> "all")
        .write(numbersOut);
    kafka.send(input, "{\"shop\": 1, \"item\": 7}", "1");
    runToEnd(pipeline);
    kafka.send(input, "{\"shop\": 1, \"item\": 7}", "1");
    runToEnd(pipeline);
    kafka.send(input, "{\"item\":7,\"shop\":1}", "1");

    assertThat(failureOf(pipeline, "state.dir", scratch.resolve("b")))
        .hasMessageContainingAll("the topic " + input, "{\"item\":7,\"shop\":1}");
    awaitOutput(List.of("1", "2"));
  }

  @Test
  void aQueryDoesNotTakeAKeyInAProducersSpellingForAbsent() {
    kafka.createTopic(input, 2);
    pipeline
        .read(Topic.of(input, Json.serde(Key.class), Json.serde(Long.class)))
        .aggregate("count", Aggregate.count())
        .keyBy(count -> "all")
        .write(numbersOut);
    kafka.send(input, "{\"shop\": 1, \"item\": 7}", "1");
    var counts = start(pipeline).state("count", Key.class, Long.class);

    awaitOutput(List.of("1"));
    eventually(
        () ->
            assertThat(counts.range(null, null, 9)).containsExactly(Map.entry(new Key(1, 7), 1L)));
    assertThatThrownBy(() -> counts.get(new Key(1, 7))).hasMessageContainingAll(input, "by range");
  }
}
