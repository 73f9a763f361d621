package dev.semel.internal.key;

import dev.semel.internal.key.Clash.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the keys of one {@link KeySpace} are written and placed, as its first keys have shown. It is
 * a function of the sightings that were added, and of their order. Not thread-safe.
 *
 * <p>No one way is demanded, since inputs that agree on any way are right. A key must agree with
 * three things:
 *
 * <ul>
 *   <li>The <em>witnesses</em>, which are the first keys of each input. An equal key must have the
 *       same bytes and partition. That holds whatever wrote and placed them.
 *   <li>The traits that all witnesses of one input have, once it has them all. That extends a known
 *       partitioner or encoding to every key.
 *   <li>The layout of the first JSON key of the same shape, but for the values of {@link
 *       IgnoredFields}.
 * </ul>
 */
final class Conventions {
  /** So many keys have one partitioner's places by chance once in four billion times, or less. */
  static final int WITNESSES = 32;

  private static final int MAX_LAYOUTS = 128;
  private static final int MAX_HEADER_SETS = 64;

  private final boolean comparesPartitions;

  /** The traits that can become required. */
  private final int telling;

  private final List<Sighting> all = new ArrayList<>();
  private final Map<Long, Sighting> byKey = new HashMap<>();
  private final Map<Long, Sighting> byBytes = new HashMap<>();
  private final Map<Long, List<Sighting>> byShape = new HashMap<>();
  private final Map<String, Witnesses> byInput = new LinkedHashMap<>();
  private final Set<String> headerSets = new LinkedHashSet<>();
  private final boolean fires;
  private int layouts;
  private int required;
  private String requiredBy = "";

  private static final class Witnesses {
    final Set<Long> keys = new HashSet<>();
    final Set<Long> ignored = new HashSet<>();
    int sharedTraits = -1;
  }

  Conventions(KeySpace space, int tasks) {
    this.comparesPartitions = space.comparesPartitions() && tasks > 1;
    this.fires = space.fires();
    this.telling =
        (comparesPartitions ? Sighting.PLACEMENT : 0) | (space.meeting() ? Sighting.REGULAR : 0);
    if (!space.shuffles().isEmpty()) {
      required = telling & (Sighting.BY_MURMUR2 | Sighting.REGULAR);
      requiredBy = space.shuffles().get(0);
    }
  }

  @Nullable Clash clashOf(Sighting seen) {
    Sighting equal = byKey.get(seen.key());
    Clash clash = equal == null ? null : between(equal, seen);
    if (clash != null) {
      return clash;
    }
    Sighting twin = byBytes.get(seen.bytes());
    if (twin != null
        && twin.key() != seen.key()
        && twin.shape() == seen.shape()
        && seen.shape() != 0
        && twin.headers() != null
        && seen.headers() != null) {
      return new Clash(Kind.MEANING, twin.input());
    }
    if (!seen.has(required)) {
      return lacking(required & ~seen.traits(), requiredBy);
    }
    int established = establishedBy(seen);
    for (int i = 0; established != 0 && i < all.size(); i++) {
      if (!all.get(i).has(established)) {
        return lacking(established & ~all.get(i).traits(), all.get(i).input());
      }
    }
    if (fires && hasNewHeaders(seen) && headerSets.size() == MAX_HEADER_SETS) {
      return new Clash(Kind.HEADERS, seen.input());
    }
    clash = seen.layout() == 0 ? null : layoutClashOf(seen);
    return clash != null ? clash : ignoredClashOf(seen);
  }

  /** Compares two sightings of one key. */
  @Nullable Clash between(Sighting earlier, Sighting later) {
    if (earlier.bytes() != later.bytes()) {
      return new Clash(Kind.BYTES, earlier.input());
    }
    return comparesPartitions
            && earlier.partition() != Sighting.MOVED
            && later.partition() != Sighting.MOVED
            && earlier.partition() != later.partition()
        ? new Clash(Kind.PARTITION, earlier.input())
        : null;
  }

  private static Clash lacking(int traits, String other) {
    return new Clash((traits & Sighting.PLACEMENT) != 0 ? Kind.PARTITIONER : Kind.ENCODING, other);
  }

  /** Returns the traits that become required if this is its input's last witness. */
  private int establishedBy(Sighting seen) {
    Witnesses own = byInput.get(seen.input());
    return own != null && own.keys.size() == WITNESSES - 1 && !own.keys.contains(seen.key())
        ? own.sharedTraits & seen.traits() & telling
        : 0;
  }

  /**
   * One writer may leave a field out of some keys, where it has its default. So other fields than
   * before count only against another input.
   */
  private @Nullable Clash layoutClashOf(Sighting seen) {
    Sighting foreign = null;
    for (Sighting alike : byShape.getOrDefault(seen.shape(), List.of())) {
      if (alike.names() == seen.names()) {
        return alike.layout() == seen.layout() ? null : new Clash(Kind.LAYOUT, alike.input());
      }
      if (!alike.input().equals(seen.input())
          && !alike.input().equals(Sighting.STORED)
          && !seen.input().equals(Sighting.STORED)) {
        foreign = alike;
      }
    }
    return foreign == null ? null : new Clash(Kind.LAYOUT, foreign.input());
  }

  /**
   * Ignored values may vary from key to key. But if all witnesses of an input have one kind of
   * them, another input that has never shown that kind has another writer.
   */
  private @Nullable Clash ignoredClashOf(Sighting seen) {
    Long ignored = seen.ignored();
    if (ignored == null || seen.input().equals(Sighting.STORED)) {
      return null;
    }
    Witnesses own = byInput.get(seen.input());
    for (Map.Entry<String, Witnesses> input : byInput.entrySet()) {
      Witnesses other = input.getValue();
      if (!input.getKey().equals(Sighting.STORED)
          && other.keys.size() == WITNESSES
          && other.ignored.size() == 1
          && !other.ignored.contains(ignored)
          && (own == null || !own.ignored.containsAll(other.ignored))) {
        return new Clash(Kind.LAYOUT, input.getKey());
      }
    }
    return null;
  }

  /** Returns whether a sighting without a clash shows anything that is not known yet. */
  boolean isNews(Sighting seen) {
    Witnesses own = byInput.get(seen.input());
    return own == null
        || (own.keys.size() < WITNESSES && !own.keys.contains(seen.key()))
        || hasNewLayout(seen)
        || (hasNewHeaders(seen) && headerSets.size() < MAX_HEADER_SETS);
  }

  private boolean hasNewLayout(Sighting seen) {
    if (seen.layout() == 0 || layouts == MAX_LAYOUTS) {
      return false;
    }
    for (Sighting alike : byShape.getOrDefault(seen.shape(), List.of())) {
      if (alike.names() == seen.names()) {
        return false;
      }
    }
    return true;
  }

  private boolean hasNewHeaders(Sighting seen) {
    return seen.headers() != null && !headerSets.contains(seen.headers());
  }

  /** Takes in a sighting, unless it has a clash. */
  void add(Sighting seen) {
    if (clashOf(seen) != null) {
      return;
    }
    int established = establishedBy(seen);
    if ((established & ~required) != 0) {
      required |= established;
      requiredBy = seen.input();
    }
    Witnesses own = byInput.computeIfAbsent(seen.input(), input -> new Witnesses());
    if (own.keys.size() < WITNESSES) {
      own.keys.add(seen.key());
      own.sharedTraits &= seen.traits();
      Long ignored = seen.ignored();
      if (ignored != null) {
        own.ignored.add(ignored);
      }
    }
    if (hasNewLayout(seen)) {
      byShape.computeIfAbsent(seen.shape(), shape -> new ArrayList<>()).add(seen);
      layouts++;
    }
    if (hasNewHeaders(seen) && headerSets.size() < MAX_HEADER_SETS) {
      headerSets.add(Objects.requireNonNull(seen.headers()));
    }
    byKey.putIfAbsent(seen.key(), seen);
    byBytes.putIfAbsent(seen.bytes(), seen);
    all.add(seen);
  }

  /** Returns the placement that every key must have, or 0 while none is known. */
  int requiredPlacement() {
    return required & Sighting.PLACEMENT;
  }

  boolean comparesPartitions() {
    return comparesPartitions;
  }

  /** Returns whether an input has all its witnesses, and they all have the trait. */
  boolean settledOn(String input, int trait) {
    Witnesses own = byInput.get(input);
    return own != null && own.keys.size() == WITNESSES && (own.sharedTraits & trait) == trait;
  }

  List<Sighting> sightings() {
    return all;
  }

  /** Returns each set of headers that keys have needed, oldest first. */
  Set<String> headerSets() {
    return headerSets;
  }
}
