package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.harness.Child;
import dev.semel.harness.Ports;
import dev.semel.it.PipelineTest;
import dev.semel.it.Programs;
import dev.semel.it.Web;
import dev.semel.postgres.Postgres;
import dev.semel.window.EventTime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The alert rules and the Grafana dashboard that Semel ships. */
class PrometheusFilesTest extends PipelineTest {
  private static final Path FILES =
      Path.of(System.getProperty("semel.root"), "framework/dist/monitoring");

  private void promtool(String... arguments) {
    Child run =
        Child.start(
            Stream.concat(Stream.of(Programs.orSkip("promtool").toString()), Stream.of(arguments))
                .toList(),
            scratch.resolve("promtool.log"));
    assertThat(run.awaitExit()).as(run.log()).isZero();
  }

  @Test
  void eachAlertFiresForItsOwnFaultAlone() {
    promtool("test", "rules", FILES.resolve("alerts-test.yml").toString());
  }

  @Test
  void theQueriesOfThePanelsParse() throws IOException {
    List<Map<String, String>> rules =
        Web.parse(Files.readString(FILES.resolve("grafana.json"))).findValuesAsText("expr").stream()
            .map(
                query -> Map.of("record", "panel", "expr", query.replace("$__rate_interval", "1m")))
            .toList();
    Path file = scratch.resolve("panels.yml");
    new ObjectMapper()
        .writeValue(
            file.toFile(), Map.of("groups", List.of(Map.of("name", "panels", "rules", rules))));

    assertThat(rules).isNotEmpty();
    promtool("check", "rules", "--lint=none", file.toString());
  }

  @Test
  void anInstanceServesEveryMetricThatTheyName() throws IOException {
    kafka.createTopic(input, 1);
    Web web = Web.onFreePort();
    pipeline
        .read(numbersIn, EventTime.<Long>of(n -> n))
        .write(
            Postgres.at("jdbc:postgresql://127.0.0.1:" + Ports.free() + "/away")
                .append("numbers", Long.class)
                .value("n"));
    start(pipeline, "http.listen", web.listen());

    String both =
        Files.readString(FILES.resolve("alerts.yml"))
            + Files.readString(FILES.resolve("grafana.json"));
    assertThat(web.text("/metrics"))
        .contains(
            Pattern.compile("semel_(?!rejects)\\w+")
                .matcher(both)
                .results()
                .map(metric -> "\n" + metric.group() + "{")
                .toList());
  }
}
