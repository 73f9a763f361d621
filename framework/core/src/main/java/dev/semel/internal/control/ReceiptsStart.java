package dev.semel.internal.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.plan.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Where a pipeline's {@link Receipt receipts} begin. Their topic is compacted, so it outlasts both
 * the copies in the redrive topic, which may expire, and the stamps, which Kafka's own tool erases.
 * But it says nothing of what was redriven before it was created.
 *
 * @param redrivesEnd where the redrive topic ended then
 * @param deadLetterEnds likewise, by {@code TOPIC_ID:PARTITION}
 */
public record ReceiptsStart(long redrivesEnd, Map<String, Long> deadLetterEnds) {
  private static final String SUBJECT = "receipts/";

  /** Returns whether the dead letter at a place may have been redriven without a receipt. */
  public boolean mayMiss(Uuid deadLetters, int partition, long offset) {
    return redrivesEnd > 0
        && offset < deadLetterEnds.getOrDefault(deadLetters + ":" + partition, 0L);
  }

  /** If no instance has begun them yet, they begin no earlier than now. */
  public static ReceiptsStart of(Registry registry) {
    Map<String, TopicInfo> topics = topicsOf(registry);
    return recorded(registry, topics).orElseGet(() -> fromNowOn(registry, topics));
  }

  /** Records their beginning, unless that was done for the topics as they now are. */
  static ReceiptsStart begin(Registry registry) {
    Map<String, TopicInfo> topics = topicsOf(registry);
    if (recorded(registry, topics).isEmpty()) {
      ObjectNode claim =
          ControlTopic.newValue().set("since", ControlTopic.toJson(fromNowOn(registry, topics)));
      registry.control.claim(List.of(Map.entry(subject(registry, topics), claim)));
    }
    return recorded(registry, topics).orElseThrow();
  }

  private static Map<String, TopicInfo> topicsOf(Registry registry) {
    return registry.cluster.describe(
        List.of(
            Names.receiptPartition(registry.pipeline).topic(),
            Names.redrivePartition(registry.pipeline).topic(),
            Names.deadLetterTopic(registry.pipeline)));
  }

  private static String subject(Registry registry, Map<String, TopicInfo> topics) {
    return SUBJECT
        + idOf(topics, Names.receiptPartition(registry.pipeline))
        + "/"
        + idOf(topics, Names.redrivePartition(registry.pipeline));
  }

  private static Uuid idOf(Map<String, TopicInfo> topics, TopicPartition partition) {
    TopicInfo info = topics.get(partition.topic());
    return info == null ? Uuid.ZERO_UUID : info.id();
  }

  /** Returns nothing if no instance has started since the topic of receipts was created. */
  public static Optional<ReceiptsStart> recorded(Registry registry) {
    return recorded(registry, topicsOf(registry));
  }

  private static Optional<ReceiptsStart> recorded(
      Registry registry, Map<String, TopicInfo> topics) {
    Optional<JsonNode> claim = registry.control.settled(subject(registry, topics));
    return claim.map(value -> ControlTopic.fromJson(value.path("since"), ReceiptsStart.class));
  }

  private static ReceiptsStart fromNowOn(Registry registry, Map<String, TopicInfo> topics) {
    Cluster cluster = registry.cluster;
    TopicPartition redrives = Names.redrivePartition(registry.pipeline);
    long end =
        topics.containsKey(redrives.topic())
            ? cluster.endOffsets(List.of(redrives)).getOrDefault(redrives, 0L)
            : 0;
    String deadLetters = Names.deadLetterTopic(registry.pipeline);
    TopicInfo info = topics.get(deadLetters);
    Map<String, Long> ends = new HashMap<>();
    if (info != null && end > 0) {
      cluster
          .endOffsets(info.partitionsOf(deadLetters))
          .forEach((partition, own) -> ends.put(info.id() + ":" + partition.partition(), own));
    }
    return new ReceiptsStart(end, ends);
  }
}
