package dev.semel.chaos.history;

/** An input record that Kafka has acknowledged. Ids rise in the order of sending. */
public record Input(long id, String key, Op op, int partition, long offset) {}
