package dev.semel.it.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Context;
import dev.semel.Json;
import dev.semel.Message;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.state.State;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

class StateTest extends PipelineTest {
  private Pipeline keepingAllKinds() {
    var last = State.json("last", Long.class, -1L);
    var byParity = State.map("by-parity", Serdes.String(), Json.serde(Long.class));
    var recent = State.list("recent", Json.serde(Long.class));
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn)
        .process(
            (Message<String, Long> message, Context<String, String> context) -> {
              long n = message.value();
              context.state(byParity).put(n % 2 == 0 ? "even" : "odd", n);
              context.state(recent).add(n);
              if (context.state(recent).size() > 2) {
                context.state(recent).removeFirst();
              }
              List<Object> all = new ArrayList<>(List.of(context.state(last).get()));
              context.state(byParity).forEach(all::add);
              context.state(recent).forEach(all::add);
              context.emit(all.toString());
              context.state(last).set(n);
            },
            last,
            byParity,
            recent)
        .write(Topic.of(output, Serdes.String(), Serdes.String()));
    return job;
  }

  @Test
  void valuesMapsAndListsComeBackFromDiskAndFromTheChangelog() throws Exception {
    kafka.createTopic(input, 2);
    sendNumbers(0, 2, 1);
    runToEnd(keepingAllKinds());
    sendNumbers(2, 3, 1);
    runToEnd(keepingAllKinds(), "state.dir", scratch.resolve("empty"));
    sendNumbers(3, 4, 1);
    runToEnd(keepingAllKinds()); // Its store is one epoch behind.

    awaitOutput(
        List.of(
            "[-1, even=0, 0]",
            "[0, even=0, odd=1, 0, 1]",
            "[1, even=2, odd=1, 1, 2]",
            "[2, even=2, odd=3, 2, 3]"));
  }

  @Test
  void aMapOrListIsLoggedByEntry() throws Exception {
    kafka.createTopic(input, 1);
    var numbers = pipeline.read(numbersIn);
    numbers.mapWithState(
        State.map("map", Serdes.Long(), Serdes.Long()),
        (n, map) -> {
          map.put(n, n);
          return n;
        });
    numbers.mapWithState(
        State.list("list", Serdes.Long()),
        (n, list) -> {
          list.add(n);
          return n;
        });
    sendNumbers(0, 1_000, 1);
    runToEnd(pipeline);
    long before = kafka.endOffsets(changelog).values().iterator().next();

    sendNumbers(1_000, 1_001, 1);
    runToEnd(pipeline);

    // The entry, the element, and the list's bounds.
    eventually(
        () ->
            assertThat(kafka.read(changelog).stream().filter(r -> r.offset() >= before))
                .hasSize(3)
                .allMatch(r -> r.serializedValueSize() <= 17));
  }

  @Test
  void aHotKeyIsLoggedOncePerCommitAndClearingLeavesATombstone() throws Exception {
    kafka.createTopic(input, 1);
    pipeline
        .read(numbersIn)
        .mapWithState(
            State.json("last", Long.class, 0L),
            (n, last) -> {
              if (n < 0) {
                last.clear();
              } else {
                last.set(n);
              }
              return n;
            });
    sendNumbers(0, 10_000, 1);
    runToEnd(pipeline);
    kafka.send(input, "k0", "-1");
    runToEnd(pipeline);

    eventually(() -> assertThat(kafka.values(changelog)).hasSizeBetween(2, 2_500).last().isNull());
  }

  @Test
  void stateFarBeyondTheMemoryBudgetStaysExact() throws Exception {
    kafka.createTopic(input, 2);
    sendNumbers(0, 150_000, 50_000);

    runToEnd(counting(), "state.memory.bytes", 8 << 20);

    awaitCounts(50_000, 3);
  }

  @Test
  void stateLivesInThePartitionWhereItsRecordArrived() throws Exception {
    kafka.createTopic(input, 3);
    for (String directory : List.of("a", "b")) {
      kafka.send(
          List.of(
              new ProducerRecord<>(input, 0, "k0", "0"),
              new ProducerRecord<>(input, 2, "k1", "0")));
      runToEnd(counting(), "state.dir", scratch.resolve(directory));
    }

    awaitCounts(2, 2);
  }

  @Test
  void mergedTopicsShareState() throws Exception {
    kafka.createTopic(input, 3);
    kafka.createTopic(input + "2", 3);
    sendNumbers(0, 10, 10);
    kafka.send(
        numbers(0, 10).stream().map(n -> new ProducerRecord<>(input + "2", "k" + n, n)).toList());
    pipeline
        .read(numbersIn)
        .merge(pipeline.read(Topic.json(input + "2", Long.class)))
        .aggregate("count", Aggregate.count())
        .write(numbersOut);

    runToEnd(pipeline, "num.workers", 2);

    awaitCounts(10, 2);
  }

  @Test
  void stateKeepsItsNameWhenStepsAndStatesAreAddedBeforeIt() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 2, 1);
    runToEnd(counting());
    sendNumbers(2, 4, 1);
    pipeline
        .read(numbersIn)
        .filter(n -> true)
        .aggregate("a-sum", Aggregate.sum(n -> n))
        .aggregate("count", Aggregate.count())
        .write(numbersOut);

    runToEnd(pipeline, "state.dir", scratch.resolve("empty"));

    awaitCounts(1, 4);
  }

  @Test
  void aNewStateInARenamedStageStartsEmpty() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 2, 1);
    runToEnd(counting());
    sendNumbers(2, 3, 1);
    pipeline
        .dropState("count")
        .read(numbersIn)
        .inStage("other")
        .aggregate("anew", Aggregate.count())
        .write(numbersOut);

    runToEnd(pipeline);

    awaitOutput(List.of("1", "2", "1"));
  }

  @Test
  void aDamagedStoreIsRebuilt() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 20, 10);
    runToEnd(counting());
    try (Stream<Path> files = Files.walk(scratch)) {
      List<Path> tables = files.filter(file -> file.toString().endsWith(".sst")).toList();
      assertThat(tables).isNotEmpty();
      for (Path table : tables) {
        Files.write(table, new byte[(int) Files.size(table)]);
      }
    }
    sendNumbers(20, 30, 10);

    runToEnd(counting());

    awaitCounts(10, 3);
  }

  @Test
  void damageThatShowsOnlyWhenReadIsMendedWithoutAStop() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 20_000, 20_000);
    runToEnd(counting());
    try (Stream<Path> files = Files.walk(scratch)) {
      Path table = files.filter(file -> file.toString().endsWith(".sst")).findAny().orElseThrow();
      byte[] bytes = Files.readAllBytes(table);
      bytes[bytes.length / 3] ^= 0x55; // In a data block, past the one with the checkpoint.
      Files.write(table, bytes);
    }
    sendNumbers(0, 20_000, 20_000);

    runToEnd(counting());

    awaitCounts(20_000, 2);
  }

  @Test
  void aStoreOfAnEarlierChangelogIsNotTrusted() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 3, 1);
    runToEnd(counting());
    Wait.get(kafka.admin().deleteConsumerGroups(List.of(name)).all());
    List.of(changelog, name + "-control", output).forEach(kafka::deleteTopic);

    runToEnd(counting());

    awaitCounts(1, 3);
  }

  @Test
  void aChangelogThatSomeoneCreatedWithoutCompactionIsRefused() {
    kafka.createTopic(input, 1);
    kafka.createTopic(changelog, 1, Map.of("cleanup.policy", "delete"));

    assertThat(failureOf(counting())).hasMessageContainingAll(changelog, "cleanup.policy=delete");
  }
}
