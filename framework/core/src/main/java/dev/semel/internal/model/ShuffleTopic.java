package dev.semel.internal.model;

import java.util.Map;

/**
 * A shuffle as it stands in the cluster.
 *
 * @param senders the stages that write to it, each with its number of tasks
 */
public record ShuffleTopic(TopicRules rules, int partitions, Map<String, Integer> senders) {}
