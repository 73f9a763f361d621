package dev.semel.internal.control;

import dev.semel.internal.model.TopicRules;
import org.apache.kafka.common.Uuid;

/**
 * A stateful stage's changelog topic.
 *
 * @param tombstoneMillis its {@code delete.retention.ms}: how long a reader has to see a deletion
 */
public record Changelog(String topic, Uuid id, TopicRules rules, long tombstoneMillis) {}
