package dev.semel.internal.metrics;

import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;

/** How far one input partition is processed, and how far committed. */
public record PartitionProgress(TopicPartition partition, long position, OptionalLong committed) {}
