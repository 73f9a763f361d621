package dev.semel.internal.kafka;

import static dev.semel.internal.kafka.Answers.awaitUnless;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TopicDeletionDisabledException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what the cluster would refuse this client, and changes nothing. Each answer is a list
 * of clauses, and what the cluster does not tell counts as allowed. Thread-safe.
 */
final class Rights {
  private final Admin admin;
  private final String group;

  Rights(Admin admin, String group) {
    this.admin = admin;
    this.group = group;
  }

  List<String> againstDeleting(Collection<String> topics) {
    List<String> obstacles = new ArrayList<>();
    if (!topics.isEmpty() && deletionIsOff()) {
      obstacles.add("the cluster deletes no topics (delete.topic.enable is false)");
    }
    obstacles.addAll(lackingOn(topics, AclOperation.DELETE, "Delete"));
    return obstacles;
  }

  /** The broker checks the right before all else. */
  List<String> againstCreating(Collection<String> topics) {
    List<String> denied = new ArrayList<>();
    for (String topic : topics) {
      NewTopic trial = new NewTopic(topic, Optional.empty(), Optional.empty());
      try {
        Answers.await(
            "try topic " + topic,
            admin.createTopics(List.of(trial), new CreateTopicsOptions().validateOnly(true)).all());
      } catch (KafkaFault e) {
        if (KafkaFault.causedBy(e, AuthorizationException.class)) {
          denied.add(topic);
        }
      }
    }
    return denied.isEmpty() ? List.of() : List.of(lack("Create", String.join(", ", denied)));
  }

  List<String> againstGrowing(Collection<String> topics) {
    return lackingOn(topics, AclOperation.ALTER, "Alter");
  }

  List<String> againstMovingOffsets(Collection<String> topics, boolean deleting) {
    List<String> obstacles = new ArrayList<>(lackingOn(topics, AclOperation.READ, "Read"));
    var options = new DescribeConsumerGroupsOptions().includeAuthorizedOperations(true);
    var description =
        admin.describeConsumerGroups(List.of(group), options).describedGroups().get(group);
    awaitUnless(
            "describe group " + group,
            Objects.requireNonNull(description),
            GroupIdNotFoundException.class)
        .ifPresent(
            found -> {
              if (lacks(found.authorizedOperations(), AclOperation.READ)) {
                obstacles.add(lack("Read", "the group " + group));
              }
              if (deleting && lacks(found.authorizedOperations(), AclOperation.DELETE)) {
                obstacles.add(lack("Delete", "the group " + group));
              }
            });
    return obstacles;
  }

  /** Deletion has no dry run. But no topic has a fresh id, and this refusal precedes the search. */
  private boolean deletionIsOff() {
    try {
      Answers.await(
          "say whether it deletes topics",
          admin.deleteTopics(TopicCollection.ofTopicIds(List.of(Uuid.randomUuid()))).all());
      return false;
    } catch (KafkaFault e) {
      return KafkaFault.causedBy(e, TopicDeletionDisabledException.class);
    }
  }

  private List<String> lackingOn(Collection<String> topics, AclOperation operation, String name) {
    var options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
    List<String> denied = new ArrayList<>();
    new TreeMap<>(admin.describeTopics(topics, options).topicNameValues())
        .forEach(
            (topic, future) ->
                awaitUnless(
                        "describe topic " + topic, future, UnknownTopicOrPartitionException.class)
                    .filter(found -> lacks(found.authorizedOperations(), operation))
                    .ifPresent(found -> denied.add(topic)));
    return denied.isEmpty() ? List.of() : List.of(lack(name, String.join(", ", denied)));
  }

  /** A client that got a description may at least describe, so an empty set tells nothing. */
  private static boolean lacks(@Nullable Set<AclOperation> allowed, AclOperation operation) {
    return allowed != null && !allowed.isEmpty() && !allowed.contains(operation);
  }

  private static String lack(String operation, String resource) {
    return "the client's user lacks the access right %s on %s".formatted(operation, resource);
  }
}
