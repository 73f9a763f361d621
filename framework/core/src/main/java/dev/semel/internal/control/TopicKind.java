package dev.semel.internal.control;

import dev.semel.SemelException;
import dev.semel.internal.failure.DeadLetter;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.kafka.KafkaFault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The settings that a kind of topic is created with. Some keep data from being lost. The others are
 * tuning, and are left out where a cluster's policy refuses them.
 */
public final class TopicKind {
  private static final Logger LOG = LoggerFactory.getLogger(TopicKind.class);

  private static final Map<String, String> KEEPS_ALL =
      Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1");
  private static final String SMALL_SEGMENT = String.valueOf(64 << 20);
  private static final String LARGEST_LETTER = String.valueOf(DeadLetter.MAX_BYTES);

  /**
   * Compaction never touches the newest segment, so segments should roll even when they are small.
   */
  public static final TopicKind COMPACTED =
      new TopicKind(
          Map.of("cleanup.policy", "compact"),
          Map.of(
              "segment.ms", String.valueOf(Duration.ofHours(1).toMillis()),
              "segment.bytes", String.valueOf(128 << 20)));

  /**
   * Records go when they are consumed and not before, and the disk is freed a segment at a time.
   */
  public static final TopicKind SHUFFLE =
      new TopicKind(KEEPS_ALL, Map.of("segment.bytes", SMALL_SEGMENT));

  /**
   * A dead letter or a late record may be the only copy of its record, so it stays until someone
   * deletes it.
   */
  public static final TopicKind SET_ASIDE =
      new TopicKind(KEEPS_ALL, Map.of("max.message.bytes", LARGEST_LETTER));

  /** Copies of dead letters, which go once they have been taken. */
  public static final TopicKind REDRIVES =
      new TopicKind(
          KEEPS_ALL, Map.of("max.message.bytes", LARGEST_LETTER, "segment.bytes", SMALL_SEGMENT));

  /** A row that stays unchanged must not expire. */
  public static final TopicKind TABLE =
      new TopicKind(Map.of(), Map.of("cleanup.policy", "compact"));

  static final TopicKind OUTPUT = new TopicKind(Map.of(), Map.of());

  private final SortedMap<String, String> needed;
  private final SortedMap<String, String> tuning;

  private TopicKind(Map<String, String> needed, Map<String, String> tuning) {
    this.needed = Collections.unmodifiableSortedMap(new TreeMap<>(needed));
    this.tuning = Collections.unmodifiableSortedMap(new TreeMap<>(tuning));
  }

  public SortedMap<String, String> needed() {
    return needed;
  }

  public SortedMap<String, String> tuning() {
    return tuning;
  }

  /** Returns settings as NAME=VALUE, with spaces between. */
  public static String text(SortedMap<String, String> settings) {
    return settings.entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
  }

  /** Creates a topic unless it exists, with as much of the tuning as the cluster takes. */
  TopicInfo create(Cluster cluster, String topic, int partitions) {
    List<SortedMap<String, String>> omissions = omissions();
    for (int i = 0; ; i++) {
      SortedMap<String, String> omitted = omissions.get(i);
      Map<String, String> config = new TreeMap<>(needed);
      config.putAll(tuning);
      config.keySet().removeAll(omitted.keySet());
      try {
        TopicInfo created = cluster.create(topic, partitions, config);
        if (!omitted.isEmpty()) {
          LOG.warn(
              "The topic {} was created without {}, which the cluster refuses.",
              topic,
              text(omitted));
        }
        return created;
      } catch (KafkaFault e) {
        if (!e.refusesTopic()) {
          throw e;
        }
        if (i == omissions.size() - 1) {
          throw refused(topic, partitions, e);
        }
      }
    }
  }

  /** Returns what to leave out at each try: nothing, each setting in turn, and then all. */
  private List<SortedMap<String, String>> omissions() {
    List<SortedMap<String, String>> omissions = new ArrayList<>();
    omissions.add(new TreeMap<>());
    tuning.forEach((name, value) -> omissions.add(new TreeMap<>(Map.of(name, value))));
    if (tuning.size() > 1) {
      omissions.add(tuning);
    }
    return omissions;
  }

  private SemelException refused(String topic, int partitions, KafkaFault fault) {
    String reason = String.valueOf(fault.getMessage()).replaceFirst("\\.$", "");
    return new SemelException(
        needed.isEmpty()
            ? "%s. Use a topic that exists, or a name that the cluster takes.".formatted(reason)
            : ("%s. Have the topic %s created with the partition count %d and with %s, without which it could lose records."
                    + " The command semel plan lists all topics and their settings.")
                .formatted(reason, topic, partitions, text(needed)),
        fault.getCause()); // No failure policy would apply to one that a Fault has caused.
  }
}
