package dev.semel.generator;

import java.util.List;
import java.util.Objects;

/** A step that ends a flow in the topic of its own name. */
public interface Sink extends Step {
  /** Returns whether one key's output is what was expected of it. */
  boolean matches(List<Item> expected, List<String> found);

  /** Returns whether it may leave out records, or write others on the way to its last. */
  default boolean thins() {
    return false;
  }

  static List<String> values(List<Item> items) {
    return items.stream().map(Item::value).toList();
  }

  static boolean isSubsequence(List<String> part, List<String> whole) {
    int matched = 0;
    for (String value : whole) {
      if (matched < part.size() && Objects.equals(part.get(matched), value)) {
        matched++;
      }
    }
    return matched == part.size();
  }

  static boolean endAlike(List<String> one, List<String> other) {
    return !one.isEmpty()
        && !other.isEmpty()
        && Objects.equals(one.get(one.size() - 1), other.get(other.size() - 1));
  }
}
