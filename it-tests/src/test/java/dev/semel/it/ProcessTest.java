package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs bin/semel against a broker of the test's own, since the examples have fixed names. */
@Timeout(600)
@Tag("integration")
public abstract class ProcessTest {
  @TempDir public Path scratch;
  public TestKafka kafka;

  private final List<SemelProcess> processes = new ArrayList<>();
  private final Map<String, List<String>> expectedBalances = new HashMap<>();
  private final Map<String, Long> sums = new HashMap<>();
  private int payments;

  @BeforeEach
  void startBroker() {
    kafka = new TestKafka(scratch.resolve("kafka"));
  }

  @AfterEach
  void stopAll() {
    processes.forEach(SemelProcess::close);
    kafka.close();
  }

  public SemelProcess semel(String... arguments) {
    return semel(List.of(arguments), "");
  }

  public SemelProcess semel(List<String> arguments, String javaOptions) {
    List<String> all = Patience.addedTo(arguments);
    all.addAll(List.of("--bootstrap-server", kafka.servers()));
    SemelProcess process = SemelProcess.start(scratch, all, javaOptions);
    processes.add(process);
    return process;
  }

  public SemelProcess run(String pipeline, String stateDir, String... more) {
    List<String> all =
        new ArrayList<>(
            List.of("run", pipeline, "--state-dir", scratch.resolve(stateDir).toString()));
    all.addAll(List.of(more));
    return semel(all.toArray(String[]::new));
  }

  public synchronized void sendPayments(int count, int accounts) {
    kafka.send(IntStream.range(0, count).mapToObj(unused -> nextPayment(accounts)).toList());
  }

  private ProducerRecord<String, String> nextPayment(int accounts) {
    String id = "p" + payments;
    String account = "a" + payments % accounts;
    long cents = payments++ * 37L % 1_001 - 400;
    List<String> balances = expectedBalances.computeIfAbsent(account, unused -> new ArrayList<>());
    balances.add(
        "{\"id\":\""
            + id
            + "\",\"count\":"
            + (balances.size() + 1)
            + ",\"balance\":"
            + sums.merge(account, cents, Long::sum)
            + "}");
    return new ProducerRecord<>(
        "payments",
        account,
        "{\"id\":\"" + id + "\",\"account\":\"" + account + "\",\"cents\":" + cents + "}");
  }

  /** Returns the JSON of each balance so far, by account. */
  public synchronized Map<String, List<String>> expectedBalances() {
    return Map.copyOf(expectedBalances);
  }

  /** Waits until every payment that was sent so far is committed. */
  public void awaitCaughtUp() {
    var ends = kafka.endOffsets("payments");
    PipelineTest.eventually(
        () -> {
          var offsets = kafka.offsets("ledger");
          assertThat(offsets).containsOnlyKeys(ends.keySet());
          ends.forEach(
              (partition, end) ->
                  assertThat(offsets.get(partition).offset()).isGreaterThanOrEqualTo(end));
        });
  }

  /** Every balance must be right, once, and in order. */
  public synchronized void awaitExactBalances() {
    awaitCaughtUp();
    PipelineTest.eventually(
        () -> {
          var balances = kafka.valuesByKey("balances");
          assertThat(balances.keySet()).isEqualTo(expectedBalances.keySet());
          balances.forEach(
              (account, found) ->
                  assertThat(found).as(account).isEqualTo(expectedBalances.get(account)));
        });
  }
}
