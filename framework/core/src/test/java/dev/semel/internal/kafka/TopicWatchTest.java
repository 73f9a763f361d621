package dev.semel.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.SemelException;
import dev.semel.internal.model.FailureKind;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TopicWatchTest {
  private final TopicWatch watch = new TopicWatch();

  @Test
  void newKeysAreLookedIntoWhileTheTransactionSendsAndCanStillStopIt() {
    CompletableFuture<SemelException> answer = new CompletableFuture<>();
    watch.verifyWith(
        () -> {
          throw answer.join();
        });
    watch.doubtPartitions();

    Runnable beforeCommit = watch.beginClearing();
    answer.complete(new SemelException("The input has grown."));

    assertThatThrownBy(beforeCommit::run).hasMessage("The input has grown.");
    assertThatThrownBy(watch::clear).hasMessage("The input has grown.");
  }

  @Test
  void aTransactionGivesUpOnASlowAnswerAndTheNextAsksBeforeItBegins() {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    Thread committer = Thread.currentThread();
    List<Thread> askers = new CopyOnWriteArrayList<>();
    watch.verifyWith(
        () -> {
          askers.add(Thread.currentThread());
          if (!Thread.currentThread().equals(committer)) {
            answer.join();
          }
        });
    watch.doubtPartitions();

    assertThatThrownBy(() -> watch.beginClearing().run())
        .isInstanceOfSatisfying(
            KafkaFault.class, fault -> assertThat(fault.kind()).isEqualTo(FailureKind.ABORTABLE));
    watch.beginClearing();
    answer.complete(true);

    assertThat(askers).contains(committer);
  }

  @Test
  void aMetadataResponseIsLookedIntoBeforeAnythingIsSentAndOnlyOnce() {
    List<Thread> askers = new CopyOnWriteArrayList<>();
    watch.verifyWith(() -> askers.add(Thread.currentThread()));
    watch.doubt();
    watch.doubtPartitions();

    watch.beginClearing();
    assertThat(askers).containsExactly(Thread.currentThread());

    watch.beginClearing().run();
    assertThat(askers).hasSize(1);
  }

  @Test
  void anOutputThatIsFoundReplacedOnTheSideFailsTheCommitOnce() {
    watch.verifyWith(watch::outputReplaced);
    watch.doubtPartitions();

    assertThatThrownBy(() -> watch.beginClearing().run()).hasMessageContaining("created again");

    watch.beginClearing().run();
  }
}
