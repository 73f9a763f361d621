package dev.semel.cli.redrive;

import dev.semel.Origin;
import dev.semel.cli.text.Printable;
import dev.semel.internal.failure.DeadLetter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Dead letters, counted by step and type of cause. */
public final class Listing {
  private record Kind(String step, String type) {}

  private static final class Group {
    long open;
    final Map<String, Long> others = new TreeMap<>();
    String example = "";
  }

  private final Map<Kind, Group> groups =
      new TreeMap<>(Comparator.comparing(Kind::step).thenComparing(Kind::type));
  private long foreign;

  /**
   * Counts a letter, and returns whether it can be fed back, which it can if there is no obstacle.
   */
  boolean add(String place, DeadLetter dead, String obstacle) {
    Group group =
        groups.computeIfAbsent(new Kind(dead.step(), dead.causeType()), unused -> new Group());
    boolean open = obstacle.isEmpty();
    if (group.example.isEmpty() || (open && group.open == 0)) {
      Origin origin = dead.pendingRecord().origin();
      group.example =
          "such as %s, from %s: %s"
              .formatted(place, origin == null ? "a timer or window" : origin, dead.cause());
    }
    if (open) {
      group.open++;
    } else {
      group.others.merge(obstacle, 1L, Long::sum);
    }
    return open;
  }

  void addForeign() {
    foreign++;
  }

  public List<String> lines(boolean executed) {
    List<String> lines = new ArrayList<>();
    groups.forEach(
        (kind, group) -> {
          lines.add(
              Printable.line(
                  "%d in the step '%s': %s%s"
                      .formatted(
                          group.open,
                          kind.step,
                          kind.type,
                          group.others.entrySet().stream()
                              .map(other -> ", and " + other.getValue() + " " + other.getKey())
                              .collect(Collectors.joining()))));
          lines.add("    " + Printable.shortened(group.example, 300));
        });
    if (foreign > 0) {
      lines.add("Records in the topic that are not dead letters: " + foreign + ".");
    }
    long open = groups.values().stream().mapToLong(group -> group.open).sum();
    lines.add(
        open == 0
            ? "There is nothing to feed back."
            : executed
                ? "Fed back " + open + ". The pipeline takes them as it runs."
                : "To feed back these " + open + ", add --execute.");
    return lines;
  }
}
