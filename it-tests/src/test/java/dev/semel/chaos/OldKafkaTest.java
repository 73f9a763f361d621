package dev.semel.chaos;

import static dev.semel.chaos.cluster.Transaction.Fate.INVISIBLE;
import static dev.semel.chaos.cluster.Transaction.Fate.VISIBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Flavor;
import dev.semel.chaos.cluster.Transaction;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.rig.Protocol;
import dev.semel.chaos.rig.Worker;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kafka 3.9 has the first transaction protocol, and only the classic group protocol is ready. */
@Tag("chaos")
class OldKafkaTest extends ChaosTest {
  @Test
  void killsAndRebalancesLoseAndDoubleNothingAndTheWorkersWarn() {
    setUp(Flavor.KAFKA_3_9, Protocol.CLASSIC);
    rig.neverTimeOutTransactions();
    Worker a = rig.run("a");
    assertThat(a.log()).contains("transaction.version is below 2");
    Trap commit = rig.hold(a, Step.COMMIT);
    Transaction lost = rig.openTransaction(a);
    a.kill();
    commit.cut();
    rig.awaitWorking(a.start());

    Worker b = rig.worker("b").start();
    rig.awaitWorking(a, b);
    commit = rig.hold(b, Step.COMMIT);
    Transaction kept = rig.openTransaction(b);
    assertThat(commit.deliver()).isEmpty();
    b.kill();
    commit.cut();
    rig.awaitWorking(a);

    rig.awaitWorking(a, b.start());
    commit = rig.hold(a, Step.COMMIT);
    Transaction fenced = rig.openTransaction(a);
    a.kill();
    commit.cut();
    rig.awaitWorking(b);

    commit = rig.hold(b, Step.COMMIT);
    cluster.kill(commit.broker());
    commit.cut();
    rig.awaitProgress();

    assertThat(Stream.of(lost, kept, fenced).map(Transaction::fate))
        .containsExactly(INVISIBLE, VISIBLE, INVISIBLE);
    rig.assertExact();
  }
}
