package dev.semel.it.rescale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.SemelException;
import dev.semel.Topic;
import dev.semel.it.PipelineTest;
import dev.semel.it.Rescaling;
import dev.semel.state.State;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShuffledRescaleTest extends PipelineTest {
  private static final int KEYS = 40;

  private final String shuffle = name + "--by-key-shuffle";
  private final String firstChangelog = name + "--by-key-changelog";
  private int rounds;

  private Pipeline shuffled() {
    Pipeline job = Pipeline.named(name);
    job.read(numbersIn)
        .shuffle(Topic.json("by-key", Long.class))
        .aggregate("count", Aggregate.count())
        .write(numbersOut);
    return job;
  }

  private Rescaling command() {
    return new Rescaling(kafka.servers(), shuffled(), scratch);
  }

  private void countOnce(Object... settings) throws InterruptedException {
    sendNumbers(0, KEYS, KEYS);
    runToEnd(shuffled(), settings);
    awaitCounts(KEYS, ++rounds);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void itGrowsAndShrinksAndItsTopicsKeepTheirSettings(String protocol) throws Exception {
    kafka.createTopic(input, 4);
    kafka.createTopic(
        firstChangelog, 4, Map.of("cleanup.policy", "compact", "delete.retention.ms", "172800000"));
    countOnce("group.protocol", protocol);

    for (int tasks : List.of(12, 4, 6, 5)) {
      command().rescale("by-key", tasks);
      assertThat(kafka.endOffsets(shuffle)).hasSize(tasks);
      countOnce("group.protocol", protocol, "num.workers", 2);
    }

    command().prune();
    assertThat(kafka.topics())
        .filteredOn(topic -> topic.startsWith(firstChangelog))
        .containsExactly(firstChangelog + ".5");
    assertThat(kafka.config(firstChangelog + ".5", "delete.retention.ms")).isEqualTo("172800000");
    assertThat(kafka.config(shuffle, "retention.ms")).isEqualTo("-1");
    Running running = start(shuffled());
    awaitPartitions(running, 4 + 5);
    eventually(
        () -> assertThat(running.state("count", String.class, Long.class).get("k7")).contains(5L));
  }

  @Test
  void aResetKeepsTheCount() throws Exception {
    kafka.createTopic(input, 2);
    countOnce();
    command().rescale("by-key", 3);

    command("replay", "--to", "latest", "--reset-state", "--execute").succeeds();
    kafka.send(input, "k0", "0");
    runToEnd(shuffled());

    assertThat(kafka.valuesByKey(output).get("k0")).containsExactly("1", "1");
    assertThat(kafka.endOffsets(shuffle)).hasSize(3);
    assertThat(kafka.topics()).doesNotContain(firstChangelog);
  }

  @Test
  void aCommandThatIsOvertakenChangesNothing() throws Exception {
    kafka.createTopic(input, 4);
    countOnce();
    AtomicBoolean overtaken = new AtomicBoolean();

    assertThatThrownBy(
            () ->
                command()
                    .rescale(
                        "by-key",
                        6,
                        line -> {
                          if (line.contains("is verified") && !overtaken.getAndSet(true)) {
                            command().rescale("by-key", 3);
                          }
                        }))
        .hasMessageContaining("Another command");

    assertThat(kafka.endOffsets(shuffle)).hasSize(3);
    assertThat(kafka.topics()).doesNotContain(firstChangelog + ".2");
    countOnce();
  }

  @Test
  void ofTwoThatBeginAtOnceOneGetsThrough() throws Exception {
    kafka.createTopic(input, 4);
    countOnce();

    List<CompletableFuture<Throwable>> racers =
        Stream.of(2, 6)
            .map(
                tasks ->
                    CompletableFuture.supplyAsync(
                        () -> catchThrowable(() -> command().rescale("by-key", tasks)),
                        work -> new Thread(work).start()))
            .toList();

    assertThat(racers.stream().map(CompletableFuture::join).toList())
        .containsNull()
        .allMatch(failure -> failure == null || failure instanceof SemelException);
    assertThat(kafka.endOffsets(shuffle).size()).isIn(2, 6);
    countOnce();
  }

  @Test
  void aRunningPipelineAndAnUndrainedShuffleAreRefused() throws Exception {
    kafka.createTopic(input, 2);
    countOnce();
    Running running = start(shuffled());
    awaitPartitions(running, 4);
    assertThatThrownBy(() -> command().rescale("by-key", 3)).hasMessageContaining("is running");
    running.close();

    kafka.send(shuffle, "k0", "unread");
    long recorded = kafka.endOffsets(name + "-control").values().iterator().next();

    assertThatThrownBy(() -> command().rescale("by-key", 3))
        .hasMessageContaining("The shuffle " + shuffle + " still holds records");
    assertThat(kafka.endOffsets(name + "-control")).containsValue(recorded);
  }

  @Test
  void aValueThatFitsOnlyWhenCompressedIsCopied() throws Exception {
    kafka.createTopic(input, 2);
    pipeline
        .read(numbersIn)
        .shuffle(Topic.json("by-key", Long.class))
        .mapWithState(
            State.value("text", Serdes.String(), ""),
            (n, text) -> {
              text.set(text.get() + "x".repeat(n.intValue()));
              return (long) text.get().length();
            })
        .write(numbersOut);
    kafka.createTopic(
        firstChangelog, 2, Map.of("cleanup.policy", "compact", "max.message.bytes", "50000"));
    kafka.send(input, "k", "200000");
    runToEnd(pipeline);

    new Rescaling(kafka.servers(), pipeline, scratch).rescale("by-key", 3);
    kafka.send(input, "k", "1");
    runToEnd(pipeline);

    awaitOutput(List.of("200000", "200001"));
  }
}
