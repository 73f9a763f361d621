package dev.semel.it.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.workload.Flow;
import dev.semel.harness.TopologyJar;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.SemelProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The ledger in real processes, under kill -9. */
@Order(2)
class CrashTest extends ProcessTest {
  @BeforeEach
  void createInput() {
    kafka.createTopic("payments", 4);
  }

  @Test
  void everyBalanceIsRightOnceAndInOrderAcrossKillsAndALostDisk() throws Exception {
    killInTurnAndLoseADisk("classic");
  }

  @Test
  @Tag("chaos")
  void soItIsUnderTheConsumerProtocol() throws Exception {
    killInTurnAndLoseADisk("consumer");
  }

  private void killInTurnAndLoseADisk(String protocol) throws Exception {
    String[] settings = {
      "--set", "group.protocol=" + protocol, "--set", "transaction.timeout.ms=5000"
    };
    var load = new Flow(Duration.ofMillis(5), () -> sendPayments(20, 500));
    try {
      var a = run("ledger", "a", settings);
      var b = run("ledger", "b", settings);
      awaitBothAtWork(a, b);
      a.kill();
      a = run("ledger", "a", settings);
      awaitBothAtWork(a, b);
      b.kill();
      Utils.delete(scratch.resolve("b").toFile());
      b = run("ledger", "b", settings);
      awaitBothAtWork(a, b);
      assertThat(scratch.resolve("b/ledger/stores")).isNotEmptyDirectory();
      a.kill();
      awaitCaughtUp();
    } finally {
      load.stop();
    }

    awaitExactBalances();
  }

  @Test
  void aKillInTheMiddleOfAHandOverLeavesNoTaskWithoutAnOwner() throws Exception {
    String[] patient = {
      "--set", "session.timeout.ms=600000", "--set", "transaction.timeout.ms=120000"
    };
    sendPayments(100, 10);
    // Its handler hangs, so it is still waiting to hand over when it is killed.
    var stuck = new ArrayList<>(List.of(patient));
    stuck.addAll(List.of("--jar", TopologyJar.of(scratch, StopTest.Hanging.class).toString()));
    var a = run("ledger", "a", stuck.toArray(String[]::new));
    a.awaitLog(StopTest.Hanging.HANGING);
    run("ledger", "b", patient);
    a.awaitLog("hands over");

    a.kill();
    run("ledger", "a", patient);

    awaitExactBalances();
  }

  /** Each process holds half of the tasks, by whatever way its state came, and has caught up. */
  private void awaitBothAtWork(SemelProcess a, SemelProcess b) {
    a.awaitLog(SemelProcess.AT_WORK);
    b.awaitLog(SemelProcess.AT_WORK);
    PipelineTest.eventually(
        () -> {
          var group = kafka.group("ledger");
          assertThat(group.groupState()).isEqualTo(GroupState.STABLE);
          assertThat(group.members())
              .hasSize(2)
              .allMatch(m -> m.assignment().topicPartitions().size() == 2);
        });
    awaitCaughtUp();
  }

  @Test
  void aSecondProcessOnADirectoryExitsAndAKillLeavesNoLockAndNoSessionToWaitFor() {
    // Longer than this test may take, so a restart that waited for either would fail it.
    String[] settings = {
      "--set", "session.timeout.ms=600000", "--set", "transaction.timeout.ms=600000"
    };
    var a = run("ledger", "a", settings);
    sendPayments(100, 10);
    awaitExactBalances();
    var members = kafka.group("ledger").members();

    var b = run("ledger", "a", settings);
    assertThat(b.awaitExit()).isEqualTo(1);
    assertThat(b.err().lines())
        .singleElement()
        .asString()
        .contains(scratch.resolve("a").toString(), "in use");
    assertThat(kafka.group("ledger").members()).isEqualTo(members);
    sendPayments(100, 10);
    a.kill();
    run("ledger", "a", settings);
    sendPayments(100, 10);

    awaitExactBalances();
  }

  @Test
  @Tag("chaos")
  void sessionTimeoutDecidesHowLongADeadMemberKeepsItsTasks() throws Exception {
    var patient =
        run(
            "ledger",
            "a",
            "--set",
            "session.timeout.ms=600000",
            "--set",
            "group.instance.id=patient");
    var brief =
        run(
            "ledger",
            "b",
            "--set",
            "session.timeout.ms=3000",
            "--set",
            "heartbeat.interval.ms=1001");
    awaitBothAtWork(patient, brief);
    assertThat(brief.err()).contains("heartbeat.interval.ms (1001) is more than a third");
    assertThat(patient.err()).doesNotContain("WARN");

    patient.kill();
    brief.kill();

    PipelineTest.eventually(() -> assertThat(kafka.group("ledger").members()).hasSize(1));
    // Longer than the default of ten seconds.
    PipelineTest.throughout(
        Duration.ofSeconds(9),
        () ->
            assertThat(kafka.group("ledger").members())
                .extracting(m -> m.groupInstanceId().orElseThrow())
                .containsExactly("patient"));
  }
}
