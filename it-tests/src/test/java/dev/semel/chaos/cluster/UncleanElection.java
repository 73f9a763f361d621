package dev.semel.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Wait;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;

/** Truncates a partition the way it happens in practice: a replica that fell behind takes over. */
public final class UncleanElection {
  private UncleanElection() {}

  /** The partition loses all that {@code write} has added to it. */
  public static void after(Cluster cluster, TopicPartition partition, Runnable write) {
    Topics topics = cluster.topics();
    topics.set(partition.topic(), "min.insync.replicas", 1);
    topics.reassign(partition, List.of(1, 2));
    cluster.kill(2);
    cluster.awaitGone(2);
    write.run();
    long end = topics.ends(List.of(partition)).get(partition);
    cluster.kill(1);
    cluster.start(2);
    Wait.until(
        "an unclean election",
        () -> {
          cluster.admin().electLeaders(ElectionType.UNCLEAN, Set.of(partition)).partitions().get();
          var leader = topics.info(partition).leader();
          return leader != null && leader.id() == 2;
        });
    cluster.heal();
    assertThat(topics.ends(List.of(partition)).get(partition)).isLessThan(end);
  }
}
