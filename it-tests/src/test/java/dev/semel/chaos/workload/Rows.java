package dev.semel.chaos.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.chaos.cluster.Cluster;
import dev.semel.harness.Wait;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Compares committed rows of text with those that a plain loop gives, in any order. */
public final class Rows {
  private Rows() {}

  public static List<String> read(Cluster cluster, String topic) {
    List<String> rows = new ArrayList<>();
    cluster.readCommitted(
        cluster.topics().partitions(topic), record -> rows.add(new String(record.value(), UTF_8)));
    return rows;
  }

  /** Reads until there are as many rows as expected, or for as long as a test waits. */
  public static List<Finding> await(Collection<String> expected, Supplier<List<String>> committed) {
    try {
      Wait.until(expected.size() + " rows", () -> committed.get().size() >= expected.size());
    } catch (Wait.Expired e) {
      // The comparison names what is missing.
    }
    return compare(expected, committed.get());
  }

  static List<Finding> compare(Collection<String> expected, List<String> committed) {
    Set<String> wanted = new HashSet<>(expected);
    Set<String> seen = new HashSet<>();
    List<Finding> findings = new ArrayList<>();
    for (String row : committed) {
      if (!seen.add(row)) {
        findings.add(new Finding(Finding.Kind.DUPLICATE, row));
      } else if (!wanted.contains(row)) {
        findings.add(new Finding(Finding.Kind.WRONG_STATE, row));
      }
    }
    expected.stream()
        .filter(row -> !seen.contains(row))
        .forEach(row -> findings.add(new Finding(Finding.Kind.LOSS, row)));
    return findings;
  }
}
