package dev.semel.internal.kafka;

import static dev.semel.internal.kafka.Answers.await;
import static dev.semel.internal.kafka.Answers.awaitUnless;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many replicas a new topic gets. Kafka's default is one, however many brokers there
 * are, so that is raised to three, or to two if the cluster takes no more.
 */
public final class Replication {
  private static final short SAFE = 3;

  /** The answers to a dry run that say no to it, and not to the client. */
  private static final Class<?>[] REFUSALS = {
    InvalidReplicationFactorException.class,
    InvalidConfigurationException.class,
    InvalidRequestException.class,
    PolicyViolationException.class,
    AuthorizationException.class,
    TopicExistsException.class
  };

  private Replication() {}

  /** Returns the request for a topic. {@code asked} is the user's number of replicas, if any. */
  public static NewTopic newTopic(
      Admin admin, String name, int partitions, Map<String, String> config, @Nullable Short asked) {
    NewTopic plain = request(name, partitions, config, asked);
    if (asked != null || brokers(admin) == 1) {
      return plain;
    }
    String action = "create topic " + name;
    int byDefault =
        awaitUnless(action, dryRun(admin, plain).replicationFactor(name), REFUSALS).orElse(1);
    // The controller decides, since it also counts a broker that is only restarting.
    for (short replicas = SAFE; replicas > byDefault; replicas--) {
      NewTopic raised = request(name, partitions, config, replicas);
      var accepted = dryRun(admin, raised).all().thenApply(nothing -> raised);
      if (awaitUnless(action, accepted, REFUSALS).isPresent()) {
        return raised;
      }
    }
    return plain;
  }

  /** Returns how many brokers are up. */
  static int brokers(Admin admin) {
    return await("list its brokers", admin.describeCluster().nodes()).size();
  }

  private static NewTopic request(
      String name, int partitions, Map<String, String> config, @Nullable Short replicas) {
    return new NewTopic(name, Optional.of(partitions), Optional.ofNullable(replicas))
        .configs(config);
  }

  private static CreateTopicsResult dryRun(Admin admin, NewTopic topic) {
    return admin.createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(true));
  }
}
