package dev.semel.internal.assignment;

import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * The tasks that concern a member although it does not run them, each named by its first input.
 *
 * @param kept those whose state it is to keep warm
 * @param promised those that are on their way to it. It repeats them at the next rebalance, so that
 *     the rounds of one move agree
 * @param awaited those of both that it gets once they are warm. It then asks for a rebalance
 */
public record Standbys(
    List<TopicPartition> kept, List<TopicPartition> promised, List<TopicPartition> awaited) {
  public static final Standbys NONE = new Standbys(List.of(), List.of(), List.of());
}
