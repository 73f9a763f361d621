package dev.semel.internal.kafka;

import java.util.Map;

/**
 * What a topic's successor must be created with to be like it.
 *
 * @param settings those that the topic has of its own
 */
public record TopicSetup(int replicas, Map<String, String> settings) {}
