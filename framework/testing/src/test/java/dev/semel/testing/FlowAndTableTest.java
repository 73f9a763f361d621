package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.internal.sim.kafka.ModelKafka;
import dev.semel.window.EventTime;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A flow that is joined to a table. */
class FlowAndTableTest {
  record Visit(String customer, long millis) {}

  private static final Topic<String, Visit> VISITS = Topic.json("visits", Visit.class);
  private static final Topic<String, String> CUSTOMERS = Topic.json("customers", String.class);
  private static final Topic<String, String> REGIONS = Topic.json("regions", String.class);
  private static final Topic<String, String> OUT = Topic.json("out", String.class);

  private final Pipeline pipeline = Pipeline.named("job");

  @SimulatedTest(faultSchedules = 5)
  void aRecordMeetsTheRowOfNow(Simulation simulation) {
    var customers = pipeline.table(CUSTOMERS);
    var visits = pipeline.read(VISITS).keyBy(Visit::customer);
    Topic<String, String> matched = Topic.json("matched", String.class);
    visits.leftJoin("left", customers, (visit, name) -> "" + name).write(OUT);
    visits.join("inner", customers, (visit, name) -> name).write(matched);
    simulation.start(pipeline);

    for (String name : Arrays.asList("Ada", "Bo", null)) {
      simulation.send(CUSTOMERS, "c", name).simulator().settle();
      simulation.send(VISITS, "v", new Visit("c", 0)).simulator().settle();
    }

    assertThat(simulation.values(OUT, "c")).containsExactly("Ada", "Bo", "null");
    assertThat(simulation.values(matched, "c")).containsExactly("Ada", "Bo");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void aColdStartOnTwoBacklogsGivesNoFalseMiss(int seed) {
    var managers =
        pipeline
            .table(CUSTOMERS)
            .joinOn(
                "manager", pipeline.table(REGIONS), region -> region, (region, manager) -> manager)
            .withSerde(Serdes.String());
    pipeline
        .read(VISITS)
        .keyBy(Visit::customer)
        .leftJoin("visited", managers, (visit, manager) -> "" + manager)
        .write(OUT);
    Simulation simulation =
        (seed == 0 ? Simulation.withoutFaults() : Simulation.withFaults(seed)).start(pipeline);

    // Straight into the logs, so that all is there before any instance runs.
    ModelKafka kafka = simulation.simulator().kafka();
    for (int n = 0; n < 1_500; n++) {
      append(kafka, "visits", "v" + n, "{\"customer\":\"c" + (1_499 - n) + "\",\"millis\":0}");
      append(kafka, "customers", "c" + n, "\"r" + n % 2 + "\"");
    }
    append(kafka, "regions", "r0", "\"Ada\"");
    append(kafka, "regions", "r1", "\"Bo\"");
    IntStream.range(0, 40).forEach(n -> simulation.send(VISITS, "late", new Visit("c" + n, 0)));

    assertThat(simulation.records(OUT))
        .hasSize(1_540)
        .extracting(ConsumerRecord::value)
        .containsOnly("Ada", "Bo");
  }

  record Range(int from, int to) {}

  @SimulatedTest(faultSchedules = 2)
  void aLookupMaySeeTheWholeTable(Simulation simulation) {
    var rules = Topic.of("rules", Json.serde(Range.class), Json.serde(String.class));
    pipeline
        .read(VISITS)
        .rekey((key, visit) -> key + "/" + visit.customer())
        .lookup(
            rules,
            (visit, all) ->
                all.entrySet().stream()
                        .filter(
                            rule ->
                                rule.getKey().from() <= visit.millis()
                                    && visit.millis() < rule.getKey().to())
                        .map(Map.Entry::getValue)
                        .sorted()
                        .toList()
                    + " of "
                    + all.values().stream().map(String::length).toList().size()
                    + " with "
                    + all.get(new Range(0, 5)))
        .write(OUT);
    simulation
        .start(pipeline)
        .send(rules, new Range(0, 5), "low")
        .send(rules, new Range(3, 9), "high");
    simulation.send(rules, new Range(0, 9), "gone").send(rules, new Range(0, 9), null);

    simulation.send(VISITS, "v", new Visit("c", 4)).send(VISITS, "v", new Visit("c", 7));

    assertThat(simulation.values(OUT, "v/c"))
        .containsExactly("[high, low] of 2 with low", "[high] of 2 with low");
  }

  private static void append(ModelKafka kafka, String topic, String key, String value) {
    byte[] bytes = key.getBytes(UTF_8);
    kafka.logFor(topic, bytes).append(0, bytes, value.getBytes(UTF_8), new Header[0]);
  }

  @SimulatedTest(faultSchedules = 5)
  void theFlowKeepsItsEventTime(Simulation simulation) {
    pipeline
        .read(VISITS, EventTime.of(Visit::millis))
        .keyBy(Visit::customer)
        .join("known", pipeline.table(CUSTOMERS), (visit, name) -> name)
        .window("seconds", Windows.tumbling(Duration.ofSeconds(1)), Aggregate.count())
        .map(window -> "" + window.value())
        .write(OUT);
    simulation.start(pipeline).send(CUSTOMERS, "c", "Ada").simulator().settle();

    LongStream.of(1, 2, 1_500)
        .forEach(millis -> simulation.send(VISITS, "v", new Visit("c", millis)));

    assertThat(simulation.endInput().values(OUT, "c")).containsExactly("2", "1");
  }
}
