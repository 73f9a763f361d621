package dev.semel.it.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.harness.Directories;
import dev.semel.harness.TopologyJar;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.SemelProcess;
import dev.semel.it.Web;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The commands and examples, as a user runs them. */
@Order(2)
class ExamplesTest extends ProcessTest {
  private static final Path EXAMPLES_JAR =
      Directories.PROJECT.resolve("examples/target/semel-examples.jar");

  @Test
  void theDemoIsExact() {
    try (var demo = SemelProcess.start(scratch, List.of("demo", "--watch"))) {
      demo.awaitOut("Ctrl-C");
      Web web =
          new Web(
              Integer.parseInt(demo.out().replaceAll("(?s).*http://127.0.0.1:(\\d+)/.*", "$1")));
      PipelineTest.eventually(
          () ->
              assertThat(web.text("/state/balance/a7"))
                  .matches("\\{\"count\":\\d+,\"balance\":-?\\d+}"));
      demo.terminate();

      assertThat(demo.succeeds())
          .contains("kill -9", "each right, once, and in order", "UA=494", "All exact.\n");
      assertThatThrownBy(() -> web.status("/health/live")).hasCauseInstanceOf(IOException.class);
    }
  }

  @Test
  void theFullFlightsFileGivesThePublishedTotals() {
    Path flights = Directories.PROJECT.resolveSibling("shared/data/flights.csv.gz");
    if (!Files.exists(flights)) {
      System.out.println("SKIPPED: the full flights file is not at " + flights);
    }
    assumeTrue(Files.exists(flights), "the full flights file is not at " + flights);
    semel("load", flights.toString(), "--topic", "flights", "--key", "carrier", "--null", "NA")
        .succeeds();

    run("carrier-totals", "a", "--to-end").succeeds();

    PipelineTest.eventually(
        () -> {
          Map<String, Integer> totals = new TreeMap<>();
          kafka
              .valuesByKey("carrier-totals")
              .forEach(
                  (carrier, rows) -> {
                    assertThat(rows).isEqualTo(runningTotals(carrier, rows.size()));
                    totals.put(carrier, rows.size());
                  });
          assertThat(totals)
              .hasToString(
                  "{9E=18460, AA=32729, AS=714, B6=54635, DL=48110, EV=54173, F9=685, FL=3260,"
                      + " HA=342, MQ=26397, OO=32, UA=58665, US=20536, VX=5162, WN=12275, YV=601}");
        });
  }

  private static List<String> runningTotals(String carrier, int flights) {
    return IntStream.rangeClosed(1, flights)
        .mapToObj(n -> "{\"carrier\":\"" + carrier + "\",\"flights\":" + n + "}")
        .toList();
  }

  @Test
  void anExampleRunsFromItsOwnJarOnSeveralWorkers() {
    Path sample = Directories.PROJECT.resolve("examples/src/main/resources/sample/flights.csv");
    semel("load", sample.toString(), "--topic", "flights", "--key", "carrier").succeeds();

    run("carrier-totals", "a", "--jar", EXAMPLES_JAR.toString(), "--workers", "2", "--to-end")
        .succeeds();

    assertThat(semel("tail", "carrier-totals", "--to-end").succeeds())
        .hasLineCount(2_699)
        .contains("{\"carrier\":\"UA\",\"flights\":494}");
  }

  public static final class Dividing implements PipelineProvider {
    @Override
    public Pipeline pipeline() {
      Pipeline job = Pipeline.named("dividing");
      job.read(Topic.json("numbers", Long.class)).map(Dividing::divide).named("divide");
      return job;
    }

    private static long divide(long n) {
      return 1 / n;
    }
  }

  @Test
  void onlyUserCodeThatThrowsGetsAStackTrace() throws Exception {
    String jar = TopologyJar.of(scratch, Dividing.class).toString();
    kafka.createTopic("numbers", 1);
    kafka.send("numbers", "a", "0");
    kafka.send("numbers", "a", "{");

    var thrown = run("dividing", "a", "--jar", jar, "--to-end");
    assertThat(thrown.awaitExit()).isEqualTo(1);
    assertThat(thrown.err())
        .containsOnlyOnce("topic numbers, partition 0, offset 0 failed in the step 'divide'")
        .contains("$Dividing.divide(");

    Wait.get(
        kafka
            .admin()
            .alterConsumerGroupOffsets(
                "dividing", Map.of(new TopicPartition("numbers", 0), new OffsetAndMetadata(1)))
            .all());
    var undecodable = run("dividing", "a", "--jar", jar, "--to-end");
    assertThat(undecodable.awaitExit()).isEqualTo(1);
    assertThat(undecodable.err()).containsOnlyOnce("cannot be decoded").doesNotContain("\tat ");
  }

  @Test
  void eachMistakeGetsOneLine() throws Exception {
    Path notAJar = Files.writeString(scratch.resolve("notes.jar"), "text");

    assertOneLine(
        run("ledgr", "a"),
        "Choose from: airport-days, carrier-totals, checkout, flight-weather, ledger, shop.");
    assertOneLine(run("ledger", "a"), "the topic payments, which does not exist");
    assertOneLine(
        run("ledger", "a", "--set", "max.pol.records=5"), "Did you mean max.poll.records?");
    assertOneLine(
        run("ledger", "a", "--jar", notAJar.toString()), "Cannot read the jar " + notAJar);
  }

  private static void assertOneLine(SemelProcess process, String text) {
    assertThat(process.awaitExit()).isEqualTo(1);
    assertThat(process.err().lines()).singleElement().asString().contains(text);
  }
}
