package dev.semel.it.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.TestKafka;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The example shop, with one customer that a million purchases refer to. */
@Tag("chaos")
@Timeout(600)
class FanOutTest extends ProcessTest {
  private static final int PURCHASES = 1_000_000;
  private static final int PER_SEND = 50_000;

  private long written() {
    return kafka.endOffsets("purchase-details").values().stream().mapToLong(end -> end).sum();
  }

  private void awaitRevenue(String region, String row) {
    PipelineTest.eventually(
        () -> assertThat(kafka.valuesByKey("region-revenue").get(region)).last().isEqualTo(row));
  }

  @Test
  void itsChangeHoldsUpNoCommitAndSurvivesAKill() {
    kafka.createTopic("customers", 1);
    kafka.createTopic("purchases", 1);
    kafka.send("customers", "c", "{\"name\":\"Ada\",\"region\":\"north\"}");
    for (int from = 0; from < PURCHASES; from += PER_SEND) {
      kafka.send(
          IntStream.range(from, from + PER_SEND)
              .mapToObj(
                  n ->
                      new ProducerRecord<>(
                          "purchases",
                          "p" + n,
                          "{\"customer\":\"c\",\"cents\":1,\"status\":\"open\"}"))
              .toList());
    }
    String all = "{\"purchases\":1000000,\"cents\":1000000,\"largest\":1}";
    var first = run("shop", "a");
    awaitRevenue("north", all);
    long before = written();

    kafka.send("customers", "c", "{\"name\":\"Bo\",\"region\":\"south\"}");
    Wait.until("a part of the change", () -> written() > before + PURCHASES / 4);
    first.kill();
    assertThat(renamed().cardinality())
        .as("the rows that were committed before the kill")
        .isBetween(1, PURCHASES - 1);

    run("shop", "a");
    awaitRevenue("south", all);
    awaitRevenue("north", null);
    assertThat(renamed().cardinality()).isEqualTo(PURCHASES);
    assertThat(kafka.valuesByKey("region-revenue").get("south"))
        .as("one for each commit at most")
        .hasSizeGreaterThan(10);
  }

  /** Returns the purchases that have the new name. None may get it twice. */
  private BitSet renamed() {
    BitSet renamed = new BitSet();
    kafka.readBytes(
        "purchase-details",
        record -> {
          int purchase = Integer.parseInt(TestKafka.text(record.key()).substring(1));
          assertThat(renamed.get(purchase)).isFalse();
          renamed.set(purchase, TestKafka.text(record.value()).contains("Bo"));
        });
    return renamed;
  }
}
