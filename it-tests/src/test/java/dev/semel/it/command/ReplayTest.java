package dev.semel.it.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.control.Abandonment;
import dev.semel.internal.control.Replay;
import dev.semel.internal.control.ReplayTarget;
import dev.semel.internal.kafka.Administration;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.Position;
import dev.semel.internal.settings.Settings;
import dev.semel.it.PipelineTest;
import dev.semel.window.EventTime;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest extends PipelineTest {
  @BeforeEach
  void createInput() {
    kafka.createTopic(input, 2);
  }

  private void replay(ReplayTarget target, Replay.Choice choice) {
    replay(target, choice, "");
  }

  /** Gives up at the first call of the cluster that has this name. */
  private void replay(ReplayTarget target, Replay.Choice choice, String interruptedAt) {
    replay(
        target,
        choice,
        interruptedAt,
        () -> {
          throw new IllegalStateException("interrupted");
        });
  }

  private void replay(ReplayTarget target, Replay.Choice choice, String call, Runnable before) {
    try (Connection connection =
        Connection.open(Settings.of(Map.of("bootstrap.servers", kafka.servers())), name)) {
      var cluster =
          (Administration)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {Administration.class},
                  (proxy, method, arguments) -> {
                    if (method.getName().equals(call)) {
                      before.run();
                    }
                    return method.invoke(connection.cluster(), arguments);
                  });
      new Replay(connection.registry(), cluster, target, choice, Set.of()).execute();
    }
  }

  /** Sums per key, and counts per second behind a shuffle. */
  private Pipeline timed() {
    Pipeline job = Pipeline.named(name);
    var numbers = job.read(numbersIn, EventTime.<Long>of(n -> n * 100));
    numbers.aggregate("sum", Aggregate.sum(n -> n));
    numbers
        .keyBy(n -> "all")
        .shuffle(Topic.json("all", Long.class))
        .window("count", Windows.tumbling(Duration.ofSeconds(1)), Aggregate.count())
        .map(Windowed::value)
        .write(numbersOut);
    return job;
  }

  private Map<String, String> stored() {
    Map<String, String> state = new TreeMap<>();
    kafka.readBytes(
        changelog,
        record -> {
          // What follows the state's id, since a reset gives it a new one.
          String key = HexFormat.of().formatHex(record.key(), 2, record.key().length);
          state.compute(
              key,
              (same, old) ->
                  record.value() == null ? null : HexFormat.of().formatHex(record.value()));
        });
    return state;
  }

  @Test
  void afterAResetStateAndOutputAreThoseOfAFirstRunEvenOnAStaleDisk() throws Exception {
    sendNumbers(0, 25, 5);
    runToEnd(timed());
    awaitOutput(List.of("10", "10", "5"));
    Map<String, String> firstRun = stored();

    assertThat(command("replay", "--to", "earliest", "--execute").fails())
        .contains("--reset-state", "--keep-state");
    assertThat(command("replay", "--to", "earliest", "--reset-state").succeeds())
        .contains(changelog, name + "--all-shuffle", "Nothing has changed");
    assertThat(stored()).isEqualTo(firstRun);
    assertThatThrownBy(() -> replay(new ReplayTarget.Earliest(), Replay.Choice.KEEP))
        .hasMessageContaining("would all be late");
    command("replay", "--to", "earliest", "--reset-state", "--execute").succeeds();
    runToEnd(timed());

    awaitOutput(List.of("10", "10", "5", "10", "10", "5"));
    assertThat(stored()).hasSize(5).isEqualTo(firstRun);
  }

  @ParameterizedTest
  @ValueSource(strings = {"deleteOffsets", "delete", "setOffsets"})
  void anInterruptedReplayKeepsWorkersOutUntilItIsRunAgain(String interruptedAt) throws Exception {
    sendNumbers(0, 25, 5);
    runToEnd(timed(), "run.keep.open", true);

    assertThatThrownBy(
            () -> replay(new ReplayTarget.Earliest(), Replay.Choice.RESET, interruptedAt))
        .hasMessage("interrupted");

    assertThat(failureOf(timed())).hasMessageContaining("is under way");
    assertThatThrownBy(() -> replay(new ReplayTarget.Latest(), Replay.Choice.KEEP))
        .hasMessageContaining("--reset-state too");
    replay(new ReplayTarget.Earliest(), Replay.Choice.RESET);
    runToEnd(timed());
    awaitOutput(List.of("10", "10", "10", "10", "5"));
  }

  private void abandon() {
    try (Connection connection =
        Connection.open(Settings.of(Map.of("bootstrap.servers", kafka.servers())), name)) {
      new Abandonment(connection.registry(), connection.cluster()).execute();
    }
  }

  @Test
  void aResetThatTheClusterRefusesMidwayCanBeAbandoned() throws Exception {
    pipeline.read(numbersIn).shuffle(Topic.json("moved", Long.class)).write(numbersOut);
    sendNumbers(0, 3, 1);
    runToEnd(pipeline);
    var offsets = kafka.offsets(name);
    Runnable refusal =
        () -> {
          throw new KafkaFault(FailureKind.FATAL, "The topic is protected.", null);
        };
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(
              () -> replay(new ReplayTarget.Earliest(), Replay.Choice.RESET, "delete", refusal))
          .hasMessageContainingAll("protected", "--abandon");
    }
    assertThat(failureOf(pipeline)).hasMessageContaining("--abandon");

    assertThat(command("replay", "--abandon", "--execute").succeeds()).contains("is given up");

    assertThat(kafka.offsets(name)).isEqualTo(offsets);
    sendNumbers(3, 4, 1);
    runToEnd(pipeline);
    awaitOutput(numbers(0, 4));
    assertThatThrownBy(this::abandon).hasMessageContaining("No replay or adoption");
  }

  @Test
  void aReplayIsAbandonedOnlyWhileItHasChangedNothing() throws Exception {
    sendNumbers(0, 2, 1);
    runToEnd(counting());
    assertThatThrownBy(() -> replay(new ReplayTarget.Earliest(), Replay.Choice.RESET, "delete"))
        .hasMessage("interrupted");
    abandon();
    sendNumbers(2, 3, 1);
    runToEnd(counting(), "state.dir", scratch.resolve("b"));
    awaitOutput(numbers(1, 4));

    assertThatThrownBy(() -> replay(new ReplayTarget.Earliest(), Replay.Choice.RESET, "setOffsets"))
        .hasMessage("interrupted");
    assertThatThrownBy(this::abandon)
        .hasMessageContaining("already deleted the topic " + changelog);
    replay(new ReplayTarget.Earliest(), Replay.Choice.RESET);
    runToEnd(counting());
    awaitOutput(List.of("1", "2", "3", "1", "2", "3"));
  }

  @Test
  void aResetCannotBeAbandonedOnceSomeoneHasCreatedItsTopicsAgain() throws Exception {
    sendNumbers(0, 2, 1);
    runToEnd(counting());
    assertThatThrownBy(() -> replay(new ReplayTarget.Earliest(), Replay.Choice.RESET, "setOffsets"))
        .hasMessage("interrupted");
    kafka.createTopic(changelog, 2, Map.of("cleanup.policy", "compact"));

    assertThatThrownBy(this::abandon).hasMessageContaining("already reset the state");
  }

  @Test
  void aResetThatIsAbandonedWhileItDeletesLetsNothingRunOnEmptyState() throws Exception {
    sendNumbers(0, 2, 1);
    runToEnd(counting());
    assertThatThrownBy(
            () -> replay(new ReplayTarget.Earliest(), Replay.Choice.RESET, "delete", this::abandon))
        .hasMessageContaining("abandoned meanwhile");
    sendNumbers(2, 3, 1);

    assertThat(failureOf(counting())).hasMessageContainingAll(changelog, "--reset-state");
    assertThat(kafka.values(output)).isEqualTo(numbers(1, 3));
  }

  @Test
  void abandoningSaysHowToGoOnWithoutAShufflesOffsets() throws Exception {
    String shuffle = name + "--moved-shuffle";
    pipeline.read(numbersIn).shuffle(Topic.json("moved", Long.class)).write(numbersOut);
    sendNumbers(0, 3, 1);
    runToEnd(pipeline);
    assertThatThrownBy(() -> replay(new ReplayTarget.Earliest(), Replay.Choice.RESET, "delete"))
        .hasMessage("interrupted");

    String advice = command("replay", "--abandon", "--execute").succeeds();

    assertThat(advice).doesNotContain("can be started");
    assertThat(failureOf(pipeline)).hasMessageContainingAll(shuffle, "is gone");
    String start = "semel replay " + name + " ";
    String flags = advice.substring(advice.indexOf(start) + start.length()).lines().toList().get(0);
    command("replay", flags.split(" ")).succeeds();
    sendNumbers(3, 4, 1);
    runToEnd(pipeline);
    awaitOutput(numbers(0, 4));
  }

  @Test
  void aReplayThatHasSetTheOffsetsCannotBeAbandoned() throws Exception {
    sendNumbers(0, 2, 1);
    runToEnd(counting());
    replay(new ReplayTarget.Earliest(), Replay.Choice.KEEP);
    // As if it had been killed before its last write.
    kafka.send(name + "-control", "replayed/1", null);

    assertThatThrownBy(this::abandon).hasMessageContaining("already set the offsets");
  }

  @Test
  void itRefusesWhileThePipelineRunsAndKeepsStateIfAsked() throws Exception {
    kafka.send(
        LongStream.range(0, 3)
            .mapToObj(
                n ->
                    new ProducerRecord<>(
                        input,
                        0,
                        1_000 * n + System.currentTimeMillis() / 60_000 * 60_000,
                        "k0",
                        "0"))
            .toList());
    Running running = start(counting(), "group.instance.id", "one");
    awaitCounts(1, 3);
    assertThatThrownBy(() -> replay(new ReplayTarget.Earliest(), Replay.Choice.KEEP))
        .hasMessageContaining("is running, as [one]");
    running.close();
    assertThatThrownBy(
            () ->
                replay(new ReplayTarget.Offsets(Map.of(first, Position.at(4))), Replay.Choice.KEEP))
        .hasMessageContaining("no offset 4");

    Instant second = Instant.ofEpochMilli(kafka.read(input).get(1).timestamp());
    assertThat(command("replay", "--keep-state", "--to", second.toString(), "--execute").succeeds())
        .containsPattern(input + " +0 +3 +1");
    runToEnd(counting());
    awaitCounts(1, 5);

    sendNumbers(0, 10, 1);
    replay(new ReplayTarget.Latest(), Replay.Choice.KEEP);
    command(
            "replay",
            "--keep-state",
            "--to",
            input + ":0:" + (kafka.endOffsets(input).get(first) - 1),
            "--execute")
        .succeeds();
    runToEnd(counting());
    awaitCounts(1, 6);
  }

  @Test
  void itIsTheWayOnFromARecreatedInputAndFromLostOffsets() throws Exception {
    sendNumbers(0, 4, 2);
    runToEnd(counting());
    kafka.recreateTopic(input, 2, Map.of());
    sendNumbers(0, 2, 2);
    assertThat(failureOf(counting())).hasMessageContaining("semel replay " + name);

    replay(new ReplayTarget.Earliest(), Replay.Choice.KEEP);
    runToEnd(counting());
    awaitCounts(2, 3);

    Wait.get(kafka.admin().deleteConsumerGroups(List.of(name)).all());
    assertThat(failureOf(counting())).hasMessageContaining("semel replay " + name);
    replay(new ReplayTarget.Latest(), Replay.Choice.KEEP);
    sendNumbers(0, 2, 2);
    runToEnd(counting());
    awaitCounts(2, 4);
  }

  @Test
  void callsAfterAResetHaveNewKeysAndOlderDeadLettersAreNotRedriven() throws Exception {
    Set<String> keys = ConcurrentHashMap.newKeySet();
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(numbersIn)
        .mapBlocking(
            Async.named("call"),
            call -> {
              keys.add(call.idempotencyKey());
              return 1 / call.value();
            });
    sendNumbers(0, 2, 1);
    runToEnd(pipeline);

    replay(new ReplayTarget.Earliest(), Replay.Choice.RESET);
    runToEnd(pipeline);

    assertThat(keys).hasSize(4);
    assertThat(command("redrive", "--execute").succeeds())
        .contains("1 from before the state was reset", "Fed back 1.");
  }

  @Test
  void stateOutlivesTheLostOffsetsOfAShuffleToo() throws Exception {
    pipeline
        .read(numbersIn)
        .shuffle(Topic.json("again", Long.class))
        .aggregate("count", Aggregate.count())
        .write(numbersOut);
    sendNumbers(0, 4, 2);
    runToEnd(pipeline);
    Wait.get(kafka.admin().deleteConsumerGroups(List.of(name)).all());

    assertThatThrownBy(() -> replay(new ReplayTarget.Earliest(), Replay.Choice.KEEP))
        .hasMessageContainingAll("--again-shuffle", "are lost too");
    replay(new ReplayTarget.Latest(), Replay.Choice.KEEP);
    sendNumbers(0, 2, 2);
    runToEnd(pipeline);
    eventually(() -> assertThat(kafka.valuesByKey(output).get("k0")).endsWith("2", "3"));
  }

  @Test
  void lostOffsetsAreNoWayBehindTheWatermark() throws Exception {
    pipeline
        .read(numbersIn, EventTime.of(n -> n))
        .window("count", Windows.tumbling(Duration.ofSeconds(1)), Aggregate.count());
    sendNumbers(0, 4, 2);
    runToEnd(pipeline, "run.keep.open", true);
    Wait.get(kafka.admin().deleteConsumerGroups(List.of(name)).all());

    assertThatThrownBy(() -> replay(new ReplayTarget.Earliest(), Replay.Choice.KEEP))
        .hasMessageContaining("would all be late");
  }

  @Test
  void aReplayThatAnotherHasOvertakenStops() throws Exception {
    sendNumbers(0, 4, 2);
    runToEnd(counting());

    assertThatThrownBy(
            () ->
                replay(
                    new ReplayTarget.Latest(),
                    Replay.Choice.RESET,
                    "delete",
                    () -> replay(new ReplayTarget.Earliest(), Replay.Choice.RESET)))
        .hasMessageContaining("Another replay has begun");

    runToEnd(counting());
    eventually(
        () -> assertThat(kafka.valuesByKey(output).get("k0")).containsExactly("1", "2", "1", "2"));
  }
}
