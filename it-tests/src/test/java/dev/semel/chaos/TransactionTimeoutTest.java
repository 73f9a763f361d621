package dev.semel.chaos;

import static dev.semel.chaos.cluster.Transaction.Fate.INVISIBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.ProducerEpochs;
import dev.semel.chaos.cluster.Transaction;
import dev.semel.chaos.proxy.Delay;
import dev.semel.chaos.proxy.Step;
import dev.semel.chaos.proxy.Trap;
import dev.semel.chaos.rig.Worker;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A commit is held until the broker has given the transaction up. */
class TransactionTimeoutTest extends ScenarioTest {
  private Worker a;

  @BeforeEach
  void letTheBrokerLosePatienceFirst() {
    a =
        rig.worker("a")
            .set("transaction.timeout.ms", 6_000)
            .set("producer.request.timeout.ms", 300_000)
            .set("max.block.ms", 300_000);
  }

  @Test
  void theProducerIsReplacedAndTheEpochResent() {
    rig.run("a");

    assertRecoversFrom(rig.hold(a, Step.COMMIT));
  }

  @Test
  void alsoInTheLastTransactionOfAProducerId() {
    ProducerEpochs.raise(cluster, a.transactionalId(), ProducerEpochs.LAST - 10);
    long producerId = cluster.transaction(a.transactionalId()).producerId();
    Trap commit = rig.trap(a, Step.commitAt(ProducerEpochs.LAST));
    history.startTrickle(100_000);
    a.start();

    assertRecoversFrom(commit.await());
    assertThat(cluster.transaction(a.transactionalId()).producerId()).isNotEqualTo(producerId);
  }

  private void assertRecoversFrom(Trap commit) {
    Transaction epoch = rig.openTransaction(a);
    Delay producers = cluster.proxy().count("a", Step.NEW_PRODUCER);
    assertThat(epoch.fate()).isEqualTo(INVISIBLE);
    assertThat(producers.replies()).as("new producers before the timeout").isZero();

    assertThat(commit.deliver()).isNotEmpty();
    commit.release();
    rig.awaitProgress();

    assertThat(producers.granted()).as("new producers after it").isPositive();
    rig.assertExact();
  }
}
