package dev.semel.internal.sink;

import org.apache.kafka.common.Uuid;

/** Names the offset that a database keeps for one partition of an outbox. */
public record OutboxId(String pipeline, String sink, Uuid topicId, int partition) {}
