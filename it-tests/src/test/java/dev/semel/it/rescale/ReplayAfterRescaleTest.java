package dev.semel.it.rescale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Topic;
import dev.semel.internal.model.Partitioning;
import dev.semel.it.PipelineTest;
import dev.semel.it.Rescaling;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class ReplayAfterRescaleTest extends PipelineTest {
  private static final int KEYS = 8;

  private final AtomicBoolean mended = new AtomicBoolean(true);

  private void sendAmong(int partitions) {
    kafka.send(
        IntStream.range(0, KEYS)
            .mapToObj(n -> "key" + n)
            .map(
                key ->
                    new ProducerRecord<>(
                        input, Partitioning.of(key.getBytes(UTF_8), partitions), key, "1"))
            .toList());
  }

  @Test
  void recordsFromBeforeATopicGrewAreReadAgainOnlyThroughAShuffle() throws InterruptedException {
    kafka.createTopic(input, 2);
    sendAmong(2);
    runToEnd(counting());
    kafka.growTopic(input, 4);
    new Rescaling(kafka.servers(), counting(), scratch).rescale(input, 4);
    sendAmong(4);
    runToEnd(counting());

    assertThat(command("replay", "--to", "earliest", "--reset-state", "--execute").fails())
        .contains("has records from before the topic grew", "a shuffle with 4 partitions");

    pipeline
        .read(numbersIn)
        .shuffle(Topic.json("by-key", Long.class), 4)
        .inStage(input)
        .aggregate("count", Aggregate.count())
        .write(numbersOut);
    runToEnd(pipeline);
    command("replay", "--to", "earliest", "--reset-state", "--execute").succeeds();
    runToEnd(pipeline);

    eventually(
        () ->
            assertThat(kafka.valuesByKey(output).values())
                .hasSize(KEYS)
                .allSatisfy(counts -> assertThat(counts).containsExactly("1", "2", "1", "2")));
  }

  private void failAndRedrive() throws InterruptedException {
    mended.set(false);
    runToEnd(pipeline);
    mended.set(true);
    command("redrive", "--execute").succeeds();
    runToEnd(pipeline);
  }

  @Test
  void aResetForgetsWhereTheRescaleStoodInTheRedrives() throws InterruptedException {
    pipeline
        .read(numbersIn)
        .shuffle(Topic.json("by-key", Long.class))
        .map(
            n -> {
              if (!mended.get()) {
                throw new IllegalStateException("Not yet.");
              }
              return n;
            })
        .aggregate("count", Aggregate.count())
        .write(numbersOut);
    pipeline.onFailure(OnFailure.deadLetter());
    kafka.createTopic(input, 2);
    sendAmong(2);
    failAndRedrive();
    new Rescaling(kafka.servers(), pipeline, scratch).rescale("by-key", 3);
    kafka.deleteTopic(name + "--redrive");
    command("replay", "--to", "earliest", "--reset-state", "--execute").succeeds();

    failAndRedrive();

    eventually(() -> assertThat(kafka.values(output)).hasSize(2 * KEYS));
  }
}
