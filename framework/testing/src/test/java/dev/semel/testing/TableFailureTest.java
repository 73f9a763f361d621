package dev.semel.testing;

import static dev.semel.testing.TableTest.rowsOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.BadRecordException;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Table;
import dev.semel.Topic;
import dev.semel.internal.sim.kafka.ModelKafka;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** Bad rows, redrives and upgrades. */
class TableFailureTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, Long> OTHER = Topic.json("other", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("out", Long.class);

  private final AtomicBoolean mended = new AtomicBoolean();

  private Long checked(Long number) {
    if (number != null && number < 0 && !mended.get()) {
      throw new IllegalArgumentException("negative");
    }
    return number;
  }

  private static Pipeline job(Consumer<Pipeline> steps) {
    Pipeline pipeline = Pipeline.named("job");
    steps.accept(pipeline);
    return pipeline;
  }

  private static Table<String, Long> sumOf(Table<String, Long> rows) {
    return rows.groupBy("sum", Serdes.String(), row -> "all", Aggregate.sum(row -> row));
  }

  private void redriveNeverBringsBackAnOlderRow(
      Simulation simulation, Function<Pipeline, Table<String, Long>> table) {
    simulation.start(job(job -> table.apply(job.onFailure(OnFailure.deadLetter())).write(OUT)));
    simulation.send(IN, "updated", -1L).send(IN, "updated", 2L);
    simulation.send(IN, "deleted", -1L).send(IN, "deleted", null);
    simulation.send(IN, "latest", 1L).send(IN, "latest", -2L).send(IN, "latest", -3L);
    simulation.send(IN, "between", -1L).send(IN, "between", 2L).send(IN, "between", -3L);
    assertThat(rowsOf(simulation, OUT))
        .isEqualTo(Map.of("updated", 2L, "latest", 1L, "between", 2L));

    simulation.redrive(); // They fail again, and keep their places.
    assertThat(rowsOf(simulation, OUT))
        .isEqualTo(Map.of("updated", 2L, "latest", 1L, "between", 2L));
    mended.set(true);
    simulation.redrive();

    assertThat(rowsOf(simulation, OUT))
        .isEqualTo(Map.of("updated", 2L, "latest", -3L, "between", -3L));
    assertThat(simulation.values(OUT, "between")).doesNotContain(-1L);
  }

  @SimulatedTest(faultSchedules = 5)
  void aRedriveNeverBringsBackAnOlderRowOfATopic(Simulation simulation) {
    redriveNeverBringsBackAnOlderRow(simulation, job -> job.table(IN).map(this::checked));
    assertThat(Insider.keyedEntries(simulation)).isZero();
  }

  @SimulatedTest(faultSchedules = 3)
  void norOfATableThatFollowsAnother(Simulation simulation) {
    redriveNeverBringsBackAnOlderRow(
        simulation,
        job ->
            job.table(IN)
                .map(this::checked)
                .withSerde(Json.serde(Long.class))
                .stored("kept")
                .toFlow()
                .latestPerKey()
                .toTable("next"));

    for (String key : List.of("updated", "latest", "between")) {
      simulation.send(IN, key, null);
    }

    assertThat(rowsOf(simulation, OUT)).isEmpty();
    assertThat(Insider.keyedEntries(simulation)).isZero();
  }

  @SimulatedTest(faultSchedules = 3)
  void norOfOneThatFollowsAnotherAndFailsBetween(Simulation simulation) {
    redriveNeverBringsBackAnOlderRow(
        simulation, job -> job.table(IN).toFlow().map(this::checked).toTable("next"));
    assertThat(Insider.keyedEntries(simulation)).isZero();
  }

  @SimulatedTest(faultSchedules = 3)
  void norOfOneThatFollowsAnotherThroughACall(Simulation simulation) {
    redriveNeverBringsBackAnOlderRow(
        simulation,
        job ->
            job.table(IN)
                .map(this::checked)
                .withSerde(Json.serde(Long.class))
                .toFlow()
                .mapAsync(
                    Async.named("call"), call -> CompletableFuture.completedFuture(call.value()))
                .toTable("next"));
  }

  @SimulatedTest(faultSchedules = 5)
  void norBehindAShuffle(Simulation simulation) {
    redriveNeverBringsBackAnOlderRow(
        simulation,
        job -> job.table(IN).shuffle(Topic.json("moved", Long.class)).map(this::checked));
  }

  @SimulatedTest(faultSchedules = 5)
  void norOfAFlow(Simulation simulation) {
    redriveNeverBringsBackAnOlderRow(
        simulation, job -> job.read(IN).map(this::checked).toTable("rows"));
  }

  @SimulatedTest(faultSchedules = 5)
  void norBehindACall(Simulation simulation) {
    redriveNeverBringsBackAnOlderRow(
        simulation,
        job ->
            job.read(IN)
                .mapAsync(
                    Async.named("call"),
                    call -> CompletableFuture.completedFuture(checked(call.value())))
                .toTable("rows"));
  }

  private Flow<String, Long> called(Flow<String, Long> flow, UnaryOperator<Long> function) {
    return flow.withSerde(Json.serde(Long.class))
        .mapAsync(
            Async.named("call"),
            call -> CompletableFuture.completedFuture(function.apply(call.value())));
  }

  @SimulatedTest(faultSchedules = 5)
  void norFromBeforeACall(Simulation simulation) {
    redriveNeverBringsBackAnOlderRow(
        simulation, job -> called(job.read(IN).map(this::checked), n -> n).toTable("rows"));
  }

  @SimulatedTest(faultSchedules = 3)
  void norAnOlderTotalOfAFlowThatACallHasFailedOn(Simulation simulation) {
    redriveNeverBringsBackAnOlderTotal(
        simulation, job -> job.read(IN).aggregate("sum", Aggregate.sum(n -> n)), 3);
  }

  @SimulatedTest(faultSchedules = 3)
  void norOfATable(Simulation simulation) {
    redriveNeverBringsBackAnOlderTotal(
        simulation,
        job ->
            job.table(IN)
                .groupBy("sum", Serdes.String(), (key, row) -> key, Aggregate.sum(n -> n))
                .toFlow(),
        4);
  }

  private void redriveNeverBringsBackAnOlderTotal(
      Simulation simulation, Function<Pipeline, Flow<String, Long>> totals, long last) {
    simulation.start(
        job(
            job ->
                called(totals.apply(job.onFailure(OnFailure.deadLetter())), this::checked)
                    .toTable("rows")
                    .write(OUT)));
    assertThat(simulation.send(IN, "updated", -1L).send(IN, "latest", -1L).deadLetters())
        .hasSize(2);
    assertThat(simulation.send(IN, "updated", 4L).values(OUT, "updated")).containsExactly(last);

    mended.set(true);

    assertThat(rowsOf(simulation.redrive(), OUT)).isEqualTo(Map.of("updated", last, "latest", -1L));
  }

  @SimulatedTest(faultSchedules = 3)
  void allCallsOfARedrivenRecordReachTheTable(Simulation simulation) {
    Pipeline job = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    called(job.read(IN).flatMap(n -> List.of(checked(n), 10 * n)), n -> n)
        .toTable("rows")
        .write(OUT);
    assertThat(simulation.start(job).send(IN, "k", -1L).deadLetters()).hasSize(1);

    mended.set(true);

    assertThat(simulation.redrive().values(OUT, "k")).containsExactly(-1L, -10L);
  }

  @SimulatedTest(faultSchedules = 3)
  void aTotalThatHasARedrivenRecordIsNewerThanOneWithout(Simulation simulation) {
    Pipeline job = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    called(
            job.read(IN).map(this::checked).aggregate("sum", Aggregate.sum(n -> n)),
            sum -> checked(-sum))
        .toTable("rows")
        .write(OUT);
    assertThat(simulation.start(job).send(IN, "k", -1L).send(IN, "k", 5L).deadLetters()).hasSize(2);

    mended.set(true);

    assertThat(simulation.redrive().values(OUT, "k")).containsExactly(-4L);
  }

  @SimulatedTest(faultSchedules = 3)
  void norOfTheLatestOfEachKey(Simulation simulation) {
    redriveNeverBringsBackAnOlderRow(
        simulation, job -> job.read(IN).map(this::checked).latestPerKey().toTable("rows"));
  }

  @Test
  void theSidesOfAJoinCannotChangePlaces() {
    Simulation simulation =
        Simulation.withoutFaults()
            .start(job(job -> job.table(IN).join("both", job.table(OTHER), Long::sum).write(OUT)));

    assertThatThrownBy(
            () ->
                simulation.deploy(
                    job(job -> job.table(OTHER).join("both", job.table(IN), Long::sum).write(OUT))))
        .hasMessageContainingAll("[in, other]", "[other, in]");
  }

  @Test
  void aResultThatKeepsFailingIsOneDeadLetterOfEachCommit() {
    Pipeline job = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    var rows = job.table(IN).map(this::checked).withSerde(Json.serde(Long.class));
    rows.join("both", rows, (one, other) -> checked(-one)).write(OUT);
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(job);
    ModelKafka kafka = simulation.simulator().kafka();
    byte[] key = "k".getBytes(UTF_8);
    for (int n = -1; n < 400; n++) { // After a failure there are many savepoints.
      kafka.logFor("in", key).append(0, key, ("" + n).getBytes(UTF_8), new Header[0]);
    }

    assertThat(simulation.send(IN, "k", 1L).deadLetters()).hasSizeBetween(2, 4);
  }

  @SimulatedTest(faultSchedules = 2)
  void whatAnAggregateMakesOfARedriveIsTheNewestRow(Simulation simulation) {
    simulation.start(
        job(
            job ->
                job.onFailure(OnFailure.deadLetter())
                    .read(IN)
                    .map(this::checked)
                    .aggregate("sum", Aggregate.sum(n -> n))
                    .toTable("rows")
                    .write(OUT)));
    assertThat(simulation.send(IN, "k", -1L).send(IN, "k", 5L).values(OUT, "k"))
        .containsExactly(5L);

    mended.set(true);

    assertThat(simulation.redrive().values(OUT, "k")).containsExactly(5L, 4L);
  }

  @SimulatedTest(faultSchedules = 5)
  void aTotalThatOverflowsIsADeadLetterOfItsKeyAndTheRowsStillCount(Simulation simulation) {
    simulation.start(job(job -> sumOf(job.onFailure(OnFailure.deadLetter()).table(IN)).write(OUT)));
    assertThat(simulation.send(IN, "a", Long.MAX_VALUE).values(OUT, "all"))
        .containsExactly(Long.MAX_VALUE);

    assertThat(simulation.send(IN, "b", 5L).deadLetters())
        .singleElement()
        .satisfies(dead -> assertThat(dead.key()).asString().isEqualTo("all"));
    assertThat(simulation.send(IN, "a", Long.MIN_VALUE).values(OUT, "all"))
        .endsWith(Long.MIN_VALUE + 5);
    assertThat(simulation.send(IN, "a", 1L).values(OUT, "all")).endsWith(6L);

    assertThat(simulation.redrive().values(OUT, "all")).endsWith(6L, 6L);
  }

  @SimulatedTest(faultSchedules = 5)
  void aFailedResultStopsThePipelineAndIsComputedOnceItIsMended(Simulation simulation) {
    simulation.start(
        job(
            job ->
                job.table(IN)
                    .join("both", job.table(OTHER), (one, other) -> checked(one - other))
                    .write(OUT)));
    simulation
        .send(IN, "good", 2L)
        .send(OTHER, "good", 1L)
        .send(IN, "bad", 1L)
        .send(OTHER, "bad", 2L);

    assertThatThrownBy(() -> simulation.records(OUT))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("The row of the key", "bad", "join both", "negative");

    mended.set(true);
    assertThat(rowsOf(simulation.restart(), OUT)).isEqualTo(Map.of("good", 1L, "bad", -1L));
  }

  @SimulatedTest
  void aResultThatWaitsForARetryHoldsUpNoChangeOfItsKey(Simulation simulation) {
    AtomicInteger attempts = new AtomicInteger();
    Pipeline job = Pipeline.named("job");
    job.onFailure(
        OnFailure.stop().afterRetries(1_000, Duration.ofSeconds(1), Duration.ofSeconds(1)));
    job.table(IN)
        .map(n -> n == 7 && attempts.incrementAndGet() < 5 ? checked(-1L) : n)
        .withSerde(Json.serde(Long.class))
        .join("both", job.table(OTHER), (one, other) -> checked(one - other))
        .write(OUT);

    simulation.start(job).send(OTHER, "k", 2L).send(IN, "k", 1L).send(IN, "k", 7L);

    assertThat(rowsOf(simulation, OUT)).isEqualTo(Map.of("k", 5L));
  }

  @Test
  void aRowNeedsAKey() {
    Simulation simulation = Simulation.withoutFaults().start(job(job -> job.table(IN).write(OUT)));

    assertThatThrownBy(() -> simulation.send(IN, null, 1L).records(OUT))
        .hasMessageContainingAll("table in", "has no key");
  }

  @SimulatedTest(faultSchedules = 2)
  void aChangedFunctionTakesOutWhatTheOldOnePutIn(Simulation simulation) {
    simulation
        .start(job(job -> sumOf(job.table(IN)).write(OUT)))
        .send(IN, "a", 1L)
        .send(IN, "b", 2L);

    simulation
        .deploy(job(job -> sumOf(job.table(IN).map(n -> 100 * n)).write(OUT)))
        .send(IN, "a", 3L);

    assertThat(rowsOf(simulation, OUT)).containsEntry("all", 302L);
  }

  @Test
  void aNewStepThatWouldLackRowsIsRefused() {
    Simulation simulation =
        Simulation.withoutFaults().start(job(job -> job.read(IN).write(OUT))).send(IN, "a", 1L);
    assertThatThrownBy(() -> simulation.deploy(job(job -> sumOf(job.table(IN)).write(OUT))))
        .hasMessageContainingAll("'sum' is new", "the topic in", "--reset-state");

    simulation
        .deploy(job(job -> job.read(IN).toTable("rows").stored("first").write(OUT)))
        .send(IN, "b", 1L);
    assertThatThrownBy(
            () ->
                simulation.deploy(
                    job(
                        job ->
                            job.read(IN)
                                .toTable("rows")
                                .stored("first")
                                .stored("second")
                                .write(OUT))))
        .hasMessageContainingAll("'second' is new", "'rows'");

    simulation.deploy(
        job(
            job -> {
              job.read(IN).toTable("rows").stored("first");
              sumOf(job.table(OTHER)).write(OUT);
            }));
    assertThat(simulation.send(OTHER, "a", 4L).values(OUT, "all")).containsExactly(4L);
  }

  @Test
  void alsoIfTheRowsPassThroughAFlow() {
    Simulation simulation =
        Simulation.withoutFaults().start(job(job -> job.table(IN).write(OUT))).send(IN, "a", 1L);

    assertThatThrownBy(
            () ->
                simulation.deploy(
                    job(job -> sumOf(job.table(IN).toFlow().toTable("again")).write(OUT))))
        .hasMessageContainingAll("'sum' is new", "the topic in");
  }

  @Test
  void aStepCanNeitherGetAnotherTableNorBeRenamed() {
    Function<String, Pipeline> joiningTo =
        topic ->
            job(
                job -> {
                  var tables =
                      Map.of(
                          "other",
                          job.table(OTHER),
                          "third",
                          job.table(Topic.json("third", Long.class)));
                  job.table(IN).joinOn("both", tables.get(topic), n -> "k", Long::sum).write(OUT);
                });
    Simulation simulation =
        Simulation.withoutFaults().start(joiningTo.apply("other")).send(IN, "a", 1L);

    assertThatThrownBy(() -> simulation.deploy(joiningTo.apply("third")))
        .hasMessageContainingAll(
            "'both' has the rows of [in, other]", "[in, third]", "--reset-state");
    assertThatThrownBy(
            () ->
                simulation.deploy(
                    job(
                        job ->
                            job.renameState("both", "pair")
                                .table(IN)
                                .joinOn("pair", job.table(OTHER), n -> "k", Long::sum)
                                .write(OUT))))
        .hasMessageContainingAll("cannot be renamed", "--reset-state");
  }

  @Test
  void aLargeRowReachesAllOfItsSubscribers() {
    Topic<String, String> texts = Topic.json("texts", String.class);
    Simulation simulation =
        Simulation.withoutFaults()
            .partitions(16)
            .set("max.results.bytes", 2 << 20)
            .start(
                job(
                    job ->
                        job.table(IN)
                            .joinOn(
                                "long",
                                job.table(texts),
                                n -> "k",
                                (n, text) -> (long) text.length())
                            .write(OUT)));
    LongStream.range(0, 100).forEach(n -> simulation.send(IN, "row " + n, n));
    assertThat(rowsOf(simulation, OUT)).isEmpty();

    simulation.send(texts, "k", "x".repeat(300_000));

    assertThat(rowsOf(simulation, OUT).values()).hasSize(100).containsOnly(300_000L);
  }

  @Test
  void anotherAggregateOrJoinCannotTakeOverTheState() {
    Simulation simulation =
        Simulation.withoutFaults().start(job(job -> sumOf(job.table(IN)).write(OUT)));

    assertThatThrownBy(
            () ->
                simulation.deploy(
                    job(
                        job ->
                            job.table(IN)
                                .groupBy(
                                    "sum", Serdes.String(), row -> "all", Aggregate.max(row -> row))
                                .write(OUT))))
        .hasMessageContaining("stored as a grouped table of sum");

    simulation.deploy(job(job -> job.dropState("sum").table(IN).write(OUT)));
    assertThat(simulation.send(IN, "a", 1L).values(OUT, "a")).containsExactly(1L);
  }
}
