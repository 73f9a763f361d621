package dev.semel.testing;

import static dev.semel.testing.TableTest.rowsOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import dev.semel.window.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Redriven records whose dead letters the table's own task has not seen. */
class RedriveOrderTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, Long> OTHER = Topic.json("other", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("out", Long.class);
  private static final long START = Instant.parse("2024-12-31T23:00:00Z").toEpochMilli();

  private final AtomicBoolean mended = new AtomicBoolean();
  private final Pipeline job = Pipeline.named("job").onFailure(OnFailure.deadLetter());
  private long seconds;

  private Long checked(Long number) {
    if (number != null && number < 0 && !mended.get()) {
      throw new IllegalArgumentException("negative");
    }
    return number;
  }

  private void send(Simulation simulation, String key, Long... values) {
    for (Long value : values) {
      simulation.send(
          IN, new ProducerRecord<>(IN.name(), null, START + 1_000 * seconds++, key, value));
    }
  }

  private Flow<String, Long> shuffled() {
    return job.read(IN)
        .map(this::checked)
        .rekey((key, value) -> key.toUpperCase(Locale.ROOT))
        .shuffle(Topic.json("moved", Long.class));
  }

  private static List<String> causes(Simulation simulation) {
    return simulation.deadLetters().stream()
        .map(dead -> new String(dead.headers().lastHeader("semel.cause").value(), UTF_8))
        .filter(cause -> !cause.contains("negative"))
        .toList();
  }

  private void assertOnlyTheNewestComeBack(Simulation simulation, Flow<String, Long> flow) {
    flow.toTable("rows").write(OUT);
    simulation.start(job);
    send(simulation, "updated", -1L, 2L);
    send(simulation, "deleted", 1L, -1L, null);
    send(simulation, "latest", 1L, -2L, -3L);
    send(simulation, "first", -1L);
    assertThat(rowsOf(simulation, OUT)).isEqualTo(Map.of("UPDATED", 2L, "LATEST", 1L));

    mended.set(true);

    assertThat(rowsOf(simulation.redrive(), OUT))
        .isEqualTo(Map.of("UPDATED", 2L, "LATEST", -3L, "FIRST", -1L));
    assertThat(causes(simulation)).singleElement().asString().contains("may have been deleted");
    assertThat(rowsOf(simulation.redrive(), OUT)).doesNotContainKey("DELETED");
  }

  @SimulatedTest(faultSchedules = 5)
  void fromBeforeAShuffle(Simulation simulation) {
    assertOnlyTheNewestComeBack(simulation, shuffled());
  }

  @SimulatedTest(faultSchedules = 3)
  void fromBeforeTwoShufflesAndACall(Simulation simulation) {
    assertOnlyTheNewestComeBack(
        simulation,
        shuffled()
            .shuffle(Topic.json("again", Long.class))
            .mapAsync(
                Async.named("call"), call -> CompletableFuture.completedFuture(call.value())));
  }

  @SimulatedTest(faultSchedules = 2)
  void oneWithTheTimeOfTheRowStaysADeadLetter(Simulation simulation) {
    shuffled().toTable("rows").write(OUT);
    assertThat(simulation.start(job).send(IN, "k", -1L).send(IN, "k", 2L).deadLetters()).hasSize(1);

    mended.set(true);

    assertThat(simulation.redrive().values(OUT, "K")).containsExactly(2L);
    assertThat(causes(simulation)).singleElement().asString().contains("same time");
  }

  @SimulatedTest(faultSchedules = 2)
  void oneFromBehindTheShuffleStillGoesByItsPlace(Simulation simulation) {
    job.read(IN)
        .shuffle(Topic.json("moved", Long.class))
        .map(this::checked)
        .toTable("rows")
        .write(OUT);
    simulation.start(job).send(IN, "latest", 1L).send(IN, "latest", -2L);
    assertThat(simulation.send(IN, "updated", -1L).send(IN, "updated", 2L).deadLetters())
        .hasSize(2);

    mended.set(true);

    assertThat(rowsOf(simulation.redrive(), OUT)).isEqualTo(Map.of("latest", -2L, "updated", 2L));
    assertThat(causes(simulation)).isEmpty();
  }

  @SimulatedTest(faultSchedules = 2)
  void aRowThatItsTableHasAcceptedPassesTheTablesShuffleWhateverItsTime(Simulation simulation) {
    var rows = job.table(IN).map(this::checked).shuffle(Topic.json("moved", Long.class));
    rows.write(OTHER);
    rows.toFlow().toTable("rows").write(OUT);
    simulation.start(job).send(IN, "same", 1L).send(IN, "same", -2L);
    send(simulation.send(IN, "earlier", 1L), "earlier", -3L);
    assertThat(simulation.send(IN, "updated", -1L).send(IN, "updated", 4L).deadLetters())
        .hasSize(3);

    mended.set(true);

    var expected = Map.of("same", -2L, "earlier", -3L, "updated", 4L);
    assertThat(rowsOf(simulation.redrive(), OTHER)).isEqualTo(expected);
    assertThat(rowsOf(simulation, OUT)).isEqualTo(expected);
    assertThat(causes(simulation)).isEmpty();
  }

  @SimulatedTest(faultSchedules = 2)
  void aTotalBehindTheShuffleIsNew(Simulation simulation) {
    Flow<String, Long> numbers = shuffled();
    numbers.toTable("latest");
    numbers.aggregate("sum", Aggregate.sum(n -> n)).toTable("rows").write(OUT);
    send(simulation.start(job), "k", -1L, 5L);
    assertThat(simulation.deadLetters()).hasSize(1);

    mended.set(true);

    assertThat(simulation.redrive().values(OUT, "K")).endsWith(5L, 4L);
  }

  @SimulatedTest(faultSchedules = 3)
  void aWindowsResult(Simulation simulation) {
    job.read(IN, EventTime.ofTimestamps())
        .window("sums", Windows.tumbling(Duration.ofSeconds(1)), Aggregate.<Long>sum(n -> n))
        .map(window -> checked(window.value()))
        .toTable("rows")
        .write(OUT);
    simulation.partitions(1).start(job);
    send(simulation, "updated", -1L, 2L);
    send(simulation, "latest", 1L, -2L);
    seconds += 30;
    send(simulation, "open", 0L, 0L);
    assertThat(simulation.deadLetters()).hasSize(2);

    mended.set(true);

    assertThat(rowsOf(simulation.redrive(), OUT))
        .containsEntry("updated", 2L)
        .containsEntry("latest", -2L);
  }

  @SimulatedTest(faultSchedules = 3)
  void whatAJoinOfFlowsMakesOfOne(Simulation simulation) {
    job.read(IN, EventTime.ofTimestamps())
        .map(this::checked)
        .withSerde(Json.serde(Long.class))
        .join(
            job.read(OTHER, EventTime.ofTimestamps()),
            Join.first("both"),
            (one, other) -> one * other)
        .toTable("rows")
        .write(OUT);
    simulation.start(job);
    for (String key : List.of("updated", "latest")) {
      simulation
          .send(OTHER, new ProducerRecord<>(OTHER.name(), null, START, key, 10L))
          .records(OUT);
    }
    send(simulation, "updated", -1L, 2L);
    send(simulation, "latest", 1L, -2L);
    assertThat(simulation.deadLetters()).hasSize(2);

    mended.set(true);

    assertThat(rowsOf(simulation.redrive(), OUT)).isEqualTo(Map.of("updated", 20L, "latest", -20L));
  }
}
