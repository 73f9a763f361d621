package dev.semel.internal.settings;

import static java.util.Map.entry;

import dev.semel.SemelException;
import java.util.Map;
import java.util.Set;

/** Client settings that Semel fixes, each with the reason and the values that agree with it. */
final class Reserved {
  private record Rule(Set<String> allowed, String reason) {}

  private static final Rule SERDES = never("each Topic brings its own serdes");

  private static final Map<String, Rule> RULES =
      Map.ofEntries(
          entry(
              "enable.auto.commit",
              only(
                  "it would commit offsets apart from the output and state they stand for",
                  "false")),
          entry(
              "isolation.level",
              only("records of aborted transactions would be processed", "read_committed")),
          entry("enable.idempotence", only("a retry could double or reorder records", "true")),
          entry("acks", only("a committed record could be lost with its broker", "all", "-1")),
          entry(
              "allow.auto.create.topics",
              only("a deleted input would come back empty and unnoticed", "false")),
          entry(
              "transaction.two.phase.commit.enable",
              only("the transaction of a dead worker would never end", "false")),
          entry(
              "group.remote.assignor",
              only("other assignors part the partitions of one task", "range")),
          entry(
              "partition.assignment.strategy",
              never("Semel's own assignor keeps the partitions of a task together")),
          entry("group.id", never("the group id is the pipeline's name")),
          entry(
              "transactional.id",
              never("each worker derives its own from group.instance.id; set that instead")),
          entry("key.serializer", SERDES),
          entry("value.serializer", SERDES),
          entry("key.deserializer", SERDES),
          entry("value.deserializer", SERDES));

  private Reserved() {}

  /** Refuses {@code value} for the client setting {@code name}, given as {@code spelledAs}. */
  static void check(String spelledAs, String name, Object value) {
    Rule rule = RULES.get(name);
    String text = value.toString().trim();
    if (rule != null && rule.allowed().stream().noneMatch(text::equalsIgnoreCase)) {
      throw new SemelException(
          "The setting %s=%s is refused: %s. Remove it.".formatted(spelledAs, text, rule.reason()));
    }
  }

  private static Rule only(String reason, String... allowed) {
    return new Rule(Set.of(allowed), reason);
  }

  private static Rule never(String reason) {
    return new Rule(Set.of(), reason);
  }
}
