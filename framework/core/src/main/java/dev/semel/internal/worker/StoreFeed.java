package dev.semel.internal.worker;

import dev.semel.internal.control.Deployment;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.ProducerNeeds;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.Store;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Takes one tenure's changes to its changelog and, once committed, its store. Commit thread. */
final class StoreFeed {
  private final Store store;
  private final TopicPartition changelog;
  private final TopicRules rules;
  private final Deployment deployment;
  private Checkpoint checkpoint;
  private Writer.@Nullable Receipt receipt;
  private long sentRecords;
  private long sentMillis;

  /** {@code store} must be level with its changelog. */
  StoreFeed(Store store, TopicPartition changelog, TopicRules rules, Deployment deployment) {
    this.rules = rules;
    this.deployment = deployment;
    this.store = store;
    this.changelog = changelog;
    this.checkpoint = Objects.requireNonNull(store.checkpoint());
  }

  ProducerNeeds needsOf(Changes changes) {
    boolean compression = false;
    for (int i = 0; i < changes.size() && !compression; i++) {
      compression = rules.needsCompression(changes.key(i), changes.value(i));
    }
    return ProducerNeeds.of(rules, compression);
  }

  /**
   * Sends an epoch's changes, perhaps again. Only the latest attempt can have committed. A deleted
   * range goes as a tombstone for each key in the store, which has all earlier epochs by now.
   *
   * @param beforePage hears what each page of those needs
   */
  void send(Changes changes, Writer writer, long nowMillis, Consumer<ProducerNeeds> beforePage) {
    // Taken before the commit: a process may freeze after it, while others move the changelog on.
    sentMillis = nowMillis;
    sentRecords = 0;
    sendPage(changes, writer);
    store.expandRanges(
        changes,
        page -> {
          beforePage.accept(needsOf(page));
          sendPage(page, writer);
        });
  }

  private void sendPage(Changes page, Writer writer) {
    if (page.size() > 0) {
      receipt = writer.send(changelog, page);
      sentRecords += page.size();
    }
  }

  /** Writes the changes that were last sent. With none, it notes that the store is still level. */
  void apply(Changes changes) {
    long next =
        sentRecords == 0
            ? checkpoint.nextOffset()
            : Objects.requireNonNull(receipt)
                .nextOffset()
                .orElseThrow(
                    () -> new IllegalStateException("A commit left " + changelog + " unwritten."));
    if (next - sentRecords < checkpoint.nextOffset()) {

      deployment.noteTruncated(changelog);
      throw OffsetErrors.changelogGone(changelog, checkpoint.nextOffset() - 1, null);
    }
    Checkpoint reached = new Checkpoint(checkpoint.changelogId(), next, sentMillis);
    store.apply(changes, checkpoint.nextOffset(), reached);
    checkpoint = reached;
    receipt = null;
    sentRecords = 0;
  }

  boolean tidy() {
    return store.tidy();
  }

  void tick() {
    store.tick();
  }
}
