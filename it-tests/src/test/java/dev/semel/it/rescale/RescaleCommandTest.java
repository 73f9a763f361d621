package dev.semel.it.rescale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.SemelProcess;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** The ledger reads its topic directly. */
class RescaleCommandTest extends ProcessTest {
  private static final String OLD = "ledger--payments-changelog";

  private void drainAndGrow() {
    kafka.createTopic("payments", 4);
    sendPayments(2_000, 300);
    run("ledger", "a", "--to-end", "--keep-open").succeeds();
    kafka.growTopic("payments", 12);
  }

  private SemelProcess rescale(String... flags) {
    return semel(
        Stream.concat(Stream.of("rescale", "ledger"), Stream.of(flags)).toArray(String[]::new));
  }

  private List<String> changelogs() {
    return kafka.topics().stream().filter(topic -> topic.contains("changelog")).toList();
  }

  /** The output has 4 partitions throughout, so each account's balances are in one order. */
  private void assertGoesOnExactly() {
    // The test's producer must have heard of the new partitions.
    PipelineTest.sleep(1_000);
    sendPayments(2_000, 400);
    run("ledger", "a", "--to-end").succeeds();
    awaitExactBalances();
    assertThat(kafka.endOffsets("payments").values()).hasSize(12).allMatch(end -> end > 0);
  }

  @Test
  void theStopForAGrownInputLeadsToIt() {
    drainAndGrow();
    assertThat(run("ledger", "a").fails())
        .contains("semel rescale ledger --stage payments --to 12");
    var offsets = kafka.offsets("ledger");

    assertThat(rescale("--to", "8").fails()).contains("which has 12 and not 8");
    assertThat(rescale("--to", "12").succeeds())
        .contains(
            "The stage 'payments' goes from 4 to 12 tasks.",
            OLD + ".2",
            "300 entries",
            "Nothing has changed");
    assertThat(changelogs()).containsExactly(OLD);
    assertThat(kafka.offsets("ledger")).isEqualTo(offsets);

    assertThat(rescale("--to", "12", "--execute").succeeds())
        .contains("is verified: 300 entries", "Done.");
    assertThat(rescale("--to", "12", "--execute").succeeds()).contains("has 12 tasks already");
    assertThat(rescale("--prune", "--execute").succeeds())
        .contains("These topics are deleted: " + OLD + ".");
    assertThat(changelogs()).containsExactly(OLD + ".2");
    assertThat(semel("state", "ledger", "export", "balance").succeeds().lines()).hasSize(300);
    assertGoesOnExactly();
  }

  @Test
  void itIsKilledAndGivenUpAndKilledAndRunAgain() {
    drainAndGrow();
    killWhileItReads(1);
    assertThat(run("ledger", "a").fails())
        .contains("A rescale of the pipeline ledger is under way");
    assertThat(semel("status", "ledger").succeeds())
        .contains("A rescale of the pipeline ledger is under way");
    assertThat(semel("replay", "ledger", "--to", "earliest", "--reset-state", "--execute").fails())
        .contains("A rescale");

    assertThat(rescale("--abort", "--execute").succeeds()).contains("keeps its 4 tasks");
    assertThat(changelogs()).containsExactly(OLD);

    killWhileItReads(3);
    killAt("is verified");
    rescale("--to", "12", "--execute").succeeds();
    assertThat(changelogs()).hasSize(2);
    assertGoesOnExactly();
  }

  /** An open transaction holds the command at that task. */
  private void killWhileItReads(int task) {
    try (var stranger =
        kafka.producer(Map.of("transactional.id", "stranger", "transaction.timeout.ms", 300_000))) {
      stranger.initTransactions();
      stranger.beginTransaction();
      Wait.get(stranger.send(new ProducerRecord<>(OLD, task, "key", "aborted")));
      killAt("Read the task payments-" + (task - 1));
      stranger.abortTransaction();
    }
  }

  private void killAt(String line) {
    SemelProcess command = rescale("--to", "12", "--execute");
    command.awaitOut(line);
    command.kill();
  }
}
