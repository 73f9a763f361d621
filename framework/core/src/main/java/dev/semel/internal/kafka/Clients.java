package dev.semel.internal.kafka;

import dev.semel.internal.assignment.SubscriptionData;
import dev.semel.internal.settings.Identity;
import java.time.Duration;
import java.util.function.Supplier;

/** One instance's way to Kafka. Whoever asks for a reader, a writer or a log closes it. */
public interface Clients {
  Cluster cluster();

  /** Returns what the readers and writers consult before work becomes final. */
  TopicWatch watch();

  ControlLog controlLog(String topic);

  /** Returns a reader that has not joined yet. {@code subscription} is asked at each rebalance. */
  GroupReader groupReader(Identity worker, Supplier<SubscriptionData> subscription);

  /** Returns a writer that has no producer yet. */
  Writer writer(Identity worker);

  ChangelogReader changelogReader(Identity worker);

  /** Returns a reader that will mostly be at the end, and asks the brokers less often there. */
  ChangelogReader standbyReader();

  /** Returns a reader for a topic that is neither an input nor a changelog. */
  ChangelogReader sideReader(String purpose);

  void close(Duration timeout);
}
