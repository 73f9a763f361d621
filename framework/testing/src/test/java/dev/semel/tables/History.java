package dev.semel.tables;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What one table has emitted since it was last at rest, and its rows then. */
record History(Map<String, Row> atRest, List<ConsumerRecord<String, Row>> changes) {
  static final int PARTITIONS = 3;

  /** Returns the successive states of the rows that pass a test, without repeats. */
  List<Map<String, Row>> lane(BiPredicate<String, Row> test) {
    Map<String, Row> rows = new HashMap<>(atRest);
    List<Map<String, Row>> states = new ArrayList<>(List.of(chosen(rows, test)));
    for (var change : changes) {
      rows.compute(change.key(), (key, old) -> change.value());
      if (!chosen(rows, test).equals(states.get(states.size() - 1))) {
        states.add(chosen(rows, test));
      }
    }
    return states;
  }

  List<Map<String, Row>> lane(String key) {
    return lane((other, row) -> other.equals(key));
  }

  Map<String, Row> atEnd() {
    List<Map<String, Row>> states = lane((key, row) -> true);
    return states.get(states.size() - 1);
  }

  List<Row> of(String key) {
    return changes.stream()
        .filter(change -> change.key().equals(key))
        .map(ConsumerRecord::value)
        .toList();
  }

  private static Map<String, Row> chosen(Map<String, Row> rows, BiPredicate<String, Row> test) {
    Map<String, Row> chosen = new HashMap<>(rows);
    chosen.entrySet().removeIf(row -> !test.test(row.getKey(), row.getValue()));
    return chosen;
  }
}
