package dev.semel.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.state.Migration;
import dev.semel.internal.state.StateSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the author has declared of states that an earlier version of the pipeline stored.
 *
 * @param renames new names by old ones, in the order of their declaration
 */
public record Upgrades(
    Map<String, String> renames,
    Set<String> drops,
    Map<String, Map<Integer, Migration>> migrations) {
  static final Upgrades NONE = new Upgrades(Map.of(), Set.of(), Map.of());

  private static final int LAST_VERSION = 255;

  public Upgrades renaming(String from, String to) {
    Map<String, String> more = new LinkedHashMap<>(renames);
    if (more.put(Names.check("state", from), Names.check("state", to)) != null) {
      throw new SemelException("The state '" + from + "' is renamed twice.");
    }
    return new Upgrades(more, drops, migrations);
  }

  public Upgrades dropping(String name) {
    Set<String> more = new HashSet<>(drops);
    more.add(requireNonNull(name, "name"));
    return new Upgrades(renames, more, migrations);
  }

  public Upgrades migrating(String name, int from, Migration migration) {
    Map<Integer, Migration> own =
        new HashMap<>(migrations.getOrDefault(Names.check("state", name), Map.of()));
    if (from < 1 || from >= LAST_VERSION || own.put(from, migration) != null) {
      throw new SemelException(
          "The state '%s' can have one migration from each version, which are numbered 1 to %d."
              .formatted(name, LAST_VERSION - 1));
    }
    Map<String, Map<Integer, Migration>> more = new HashMap<>(migrations);
    more.put(name, own);
    return new Upgrades(renames, drops, more);
  }

  /** Refuses what contradicts the states that the pipeline has. */
  void check(Map<String, StateSpec> states) {
    for (String gone : Stream.concat(renames.keySet().stream(), drops.stream()).toList()) {
      if (states.containsKey(gone)) {
        throw new SemelException(
            "The state '%s' is declared renamed or dropped, and is still in use. Give the one in use another name."
                .formatted(gone));
      }
    }
    for (String name : migrations.keySet()) {
      StateSpec state = states.get(name);
      if (state == null || !state.plain()) {
        throw new SemelException(
            "The migration of '%s' needs a value, map, list, aggregate or window of frames with that name."
                .formatted(name));
      }
    }
  }
}
