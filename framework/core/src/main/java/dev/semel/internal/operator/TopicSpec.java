package dev.semel.internal.operator;

import org.apache.kafka.common.serialization.Serde;

/**
 * A topic and its serdes.
 *
 * @param utf8Keys whether keys are plain UTF-8 strings, which need decoding only if a step asks
 */
public record TopicSpec(String name, Serde<?> keys, Serde<?> values, boolean utf8Keys) {}
