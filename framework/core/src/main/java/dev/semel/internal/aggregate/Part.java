package dev.semel.internal.aggregate;

import dev.semel.internal.state.Codecs;
import dev.semel.internal.state.ValueCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where an accumulator has a {@link Bag}.
 *
 * @param path the side of each pair that leads to it, outermost first
 * @param choice null for a set of ids
 */
@SuppressWarnings("unchecked") // A pair's accumulator is a list.
public record Part(List<Integer> path, ListSerde elements, @Nullable Choice choice) {
  Part inPair(int side) {
    return new Part(Stream.concat(Stream.of(side), path.stream()).toList(), elements, choice);
  }

  Bag of(Object accumulator) {
    Object inner = accumulator;
    for (int i = 0; i < path.size(); i++) {
      inner = ((List<Object>) inner).get(path.get(i));
    }
    return (Bag) inner;
  }

  /** Returns an accumulator with another bag here. It shares the rest with the given one. */
  Object with(Object accumulator, Bag bag) {
    return with(accumulator, bag, 0);
  }

  private Object with(Object accumulator, Bag bag, int depth) {
    if (depth == path.size()) {
      return bag;
    }
    List<Object> pair = new ArrayList<>((List<Object>) accumulator);
    pair.set(path.get(depth), with(pair.get(path.get(depth)), bag, depth + 1));
    return pair;
  }

  /**
   * Returns the codec of its pages, whose serde is told the topic that it is in the accumulator.
   */
  ValueCodec pageCodec(Codecs codecs, String state) {
    if (path.isEmpty()) {
      return codecs.of(state, elements, null);
    }
    // Another state may have this name, and its migrations are not for these pages.
    String name = state + path.stream().map(side -> "-" + side).collect(Collectors.joining());
    return new Codecs(codecs.pipeline(), Map.of()).of(name, elements, null);
  }
}
