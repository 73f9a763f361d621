package dev.semel.tables;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks each row that a table has emitted against its {@link Node.Promise}. */
final class Promises {
  private Promises() {}

  /** Returns the place of the first row that no prefixes explain, or -1. */
  static int firstBroken(Node.Promise promise, List<Row> emitted) {
    Map<List<Integer>, Row> rows = new HashMap<>();
    for (List<Integer> prefixes : allPrefixes(promise.lanes())) {
      rows.put(
          prefixes,
          promise
              .row()
              .apply(
                  IntStream.range(0, prefixes.size())
                      .mapToObj(lane -> promise.lanes().get(lane).get(prefixes.get(lane)))
                      .toList()));
    }
    List<List<Integer>> possible = List.of(Collections.nCopies(promise.lanes().size(), 0));
    for (int place = 0; place < emitted.size(); place++) {
      List<List<Integer>> before = possible;
      Row row = emitted.get(place);
      possible =
          rows.keySet().stream()
              .filter(prefixes -> Objects.equals(rows.get(prefixes), row))
              .filter(prefixes -> before.stream().anyMatch(earlier -> within(earlier, prefixes)))
              .toList();
      if (possible.isEmpty()) {
        return place;
      }
    }
    return -1;
  }

  private static List<List<Integer>> allPrefixes(List<? extends List<?>> lanes) {
    List<List<Integer>> all = List.of(List.of());
    for (List<?> lane : lanes) {
      all =
          all.stream()
              .flatMap(
                  some ->
                      IntStream.range(0, lane.size())
                          .mapToObj(next -> Stream.concat(some.stream(), Stream.of(next)).toList()))
              .toList();
    }
    return all;
  }

  private static boolean within(List<Integer> earlier, List<Integer> later) {
    return IntStream.range(0, earlier.size())
        .allMatch(lane -> earlier.get(lane) <= later.get(lane));
  }
}
