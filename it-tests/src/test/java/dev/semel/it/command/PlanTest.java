package dev.semel.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.harness.TopologyJar;
import dev.semel.it.ProcessTest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlanTest extends ProcessTest {
  /** Not the bundled one: its state has another name. */
  public static final class OtherLedger implements PipelineProvider {
    @Override
    public Pipeline pipeline() {
      Pipeline job = Pipeline.named("ledger");
      job.read(Topic.json("payments", Long.class))
          .aggregate("total", Aggregate.count())
          .named("a \"<b>\"]");
      return job;
    }
  }

  @Test
  void printsTheGraphItsTopicsAndTheVerdict() throws Exception {
    String jar = TopologyJar.of(scratch, OtherLedger.class).toString();
    var nothingDeployed = semel("plan", "flight-weather");
    var ledger = semel("plan", "ledger", "--offline");
    var mermaid = semel("plan", "ledger", "--jar", jar, "--mermaid");
    assertThat(nothingDeployed.succeeds())
        .contains(
            "Stage flights-by-origin", "join weather", "keeps [weather]", "Nothing is deployed")
        .containsPattern(
            "topic flight-weather--flights-by-origin-shuffle +shuffle +Read, Write, Create, DescribeConfigs, Delete")
        .containsPattern("topic flight-weather-late +late records +Write, Create, DescribeConfigs")
        .containsPattern(
            "flight-weather--flights-by-origin-shuffle +(any|as \\S+) +cleanup.policy=delete retention.bytes=-1 retention.ms=-1 +segment.bytes=67108864")
        .containsPattern("topic airlines +lookup table +Read");
    assertThat(mermaid.succeeds())
        .startsWith("flowchart LR")
        .contains("s1[\"a #34;#60;b#62;#34;#93;, keeps total\"]", "s0 --> s1");
    assertThat(kafka.topics()).isEmpty();

    kafka.createTopic("payments", 1);
    createByHand(ledger.succeeds());
    List<String> byHand = kafka.topics();
    run("ledger", "a", "--to-end").succeeds();
    assertThat(kafka.topics()).containsExactlyInAnyOrderElementsOf(byHand);

    var same = semel("plan", "ledger");
    assertThat(semel("plan", "ledger", "--jar", jar).fails())
        .contains("The state 'balance' is stored");
    assertThat(same.succeeds()).contains("rolling restart");
  }

  /** Creates each topic of the table of settings, with only what is needed. */
  private void createByHand(String plan) {
    for (String row : plan.lines().dropWhile(line -> !line.contains("NEEDED")).skip(1).toList()) {
      String[] cells = row.strip().split(" {2,}", -1);
      Map<String, String> config = new HashMap<>();
      for (String setting : cells[2].split(" ", -1)) {
        String[] parts = setting.split("=", -1);
        if (parts.length == 2) {
          config.put(parts[0], parts[1]);
        }
      }
      kafka.createTopic(cells[0], 1, config);
    }
  }
}
