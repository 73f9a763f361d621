package dev.semel.it.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Table;
import dev.semel.Topic;
import dev.semel.it.PipelineTest;
import dev.semel.it.Web;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tables, together with what operators do to a pipeline. */
class TableRunTest extends PipelineTest {
  private final String factors = name + "-factors";

  @BeforeEach
  void createInputs() {
    kafka.createTopic(input, 3);
    kafka.createTopic(factors, 2);
  }

  /** Multiplies each number by the factor of its parity. */
  private Table<String, Long> products(Pipeline job) {
    return job.table(numbersIn)
        .joinOn(
            "product",
            job.table(Topic.json(factors, Long.class)),
            n -> n % 2 == 0 ? "even" : "odd",
            (n, factor) -> n * factor);
  }

  private Table<String, Long> total(Pipeline job) {
    return products(job)
        .groupBy("total", Serdes.String(), n -> "all", Aggregate.sum(n -> n))
        .withSerde(Json.serde(Long.class));
  }

  private Pipeline totalling() {
    Pipeline job = Pipeline.named(name);
    total(job).stored("totals").write(numbersOut);
    return job;
  }

  private void load() {
    sendNumbers(0, 10, 10);
    kafka.send(factors, "even", "1");
    kafka.send(factors, "odd", "100");
  }

  private Map<String, String> rows() {
    Map<String, String> rows = new HashMap<>();
    kafka.read(output).forEach(record -> rows.compute(record.key(), (key, old) -> record.value()));
    return rows;
  }

  @Test
  void aRunToTheEndTakesInAllRowsAndAllAnswersWhateverTheOffsetReset() throws Exception {
    load();

    runToEnd(totalling(), "auto.offset.reset", "latest");

    assertThat(rows()).isEqualTo(Map.of("all", "2520"));
    assertThat(command("status").succeeds()).contains(input, factors, "product-answers-shuffle");
  }

  @Test
  void aResetReadsATableFromItsBeginningUnlessItIsNamed() throws Exception {
    load();
    products(pipeline).write(Topic.json(name + "-products", Long.class));
    runToEnd(pipeline);
    assertThat(failureOf(totalling())).hasMessageContainingAll("'total' is new", "--reset-state");

    assertThat(command("replay", "--to", "latest", "--reset-state", "--table", output).fails())
        .contains("--table takes", factors);
    command("replay", "--to", "latest", "--reset-state", "--table", input, "--execute").succeeds();
    kafka.send(input, "later", "7");
    runToEnd(totalling());

    assertThat(rows()).isEqualTo(Map.of("all", "700"));
  }

  @Test
  void anotherInstanceTakesOverFromItsStandbysAndAnswersQueries() throws Exception {
    load();
    Web web = Web.onFreePort();
    Running leaving = start(totalling(), "num.standby.replicas", 1);
    Running staying =
        start(
            totalling(),
            "num.standby.replicas",
            1,
            "state.dir",
            scratch.resolve("b"),
            "http.listen",
            web.listen());
    eventually(() -> assertThat(staying.progress()).isNotEmpty());
    eventually(() -> assertThat(web.text("/state/totals/all")).isEqualTo("2520"));

    leaving.close();
    kafka.send(factors, "odd", null);
    kafka.send(input, "k2", "12");

    eventually(() -> assertThat(rows()).isEqualTo(Map.of("all", "30")));
    eventually(() -> assertThat(web.text("/state/totals/all")).isEqualTo("30"));
    assertThat(web.status("/state/totals/none")).isEqualTo(404);
  }

  @Test
  void theDashboardSaysThatAFlowWaitsForItsTable() {
    load();
    CompletableFuture<Long> answer = new CompletableFuture<>();
    Table<String, Long> slow =
        pipeline
            .read(Topic.json(factors, Long.class))
            .mapAsync(Async.named("slow").timeout(Duration.ofHours(1)), call -> answer)
            .withSerde(Json.serde(Long.class))
            .toTable("slow");
    pipeline.read(numbersIn).keyBy(n -> "odd").join("met", slow, (n, row) -> row).write(numbersOut);
    Web web = Web.onFreePort();
    start(pipeline, "http.listen", web.listen());
    eventually(
        () ->
            assertThat(web.text("/overview"))
                .contains("until the table that it is joined to catches up"));

    answer.complete(7L);

    awaitOutput(Collections.nCopies(10, "7"));
    eventually(() -> assertThat(web.text("/overview")).doesNotContain("catches up"));
  }

  @Test
  void aFlowIsJoinedThoughItsTableNeverRestsAndPassesThroughACall() {
    load();
    String visits = name + "-visits";
    kafka.createTopic(visits, 1);
    kafka.send(visits, "all", "1");
    AtomicInteger changes = new AtomicInteger(100);
    Table<String, Long> totals = total(pipeline);
    totals.toFlow().mapAsync(Async.named("aside"), call -> new CompletableFuture<Long>());
    Table<String, Long> called =
        totals
            .toFlow()
            .mapAsync(
                Async.named("on-the-way"),
                call -> {
                  // So the next total always waits before this one has gone on.
                  kafka.send(input, "k0", "" + 2 * changes.incrementAndGet());
                  return CompletableFuture.supplyAsync(
                      call::value, CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS));
                })
            .withSerde(Json.serde(Long.class))
            .toTable("called");
    pipeline
        .read(Topic.json(visits, Long.class))
        .leftJoin("met", called, (visit, total) -> total == null ? 0 : visit)
        .write(numbersOut);

    start(
        pipeline.onFailure(
            OnFailure.stop().afterRetries(1_000, Duration.ofSeconds(1), Duration.ofSeconds(1))));

    awaitOutput(List.of("1"));
  }

  @Test
  void likewiseAsOfItsTimeThoughAJoinOfFlowsMakesTheRows() {
    String parts = name + "-parts";
    String visits = name + "-visits";
    for (String topic : List.of(parts, visits)) {
      kafka.createTopic(topic, 3);
      kafka.send(topic, "k", "1");
    }
    kafka.send(input, "k", "1");
    EventTime<Long> time = EventTime.<Long>ofTimestamps().idleAfter(Duration.ofSeconds(1));
    var rows =
        pipeline
            .read(Topic.json(input, Long.class), time)
            .join(pipeline.read(Topic.json(parts, Long.class), time), Join.first("both"), Long::sum)
            .withSerde(Json.serde(Long.class))
            .mapAsync(
                Async.named("on-the-way"),
                call -> {
                  kafka.send(input, "k", "1");
                  return CompletableFuture.supplyAsync(
                      call::value, CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS));
                })
            .withSerde(Json.serde(Long.class));
    pipeline
        .read(Topic.json(visits, Long.class), time)
        .leftJoin(rows, Join.asOf("met"), (visit, row) -> visit)
        .write(numbersOut);

    start(pipeline);

    awaitOutput(List.of("1"));
  }
}
