package dev.semel.tables;

import dev.semel.Pipeline;
import dev.semel.Table;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One table of a random plan: its steps, its SQL, and what it promises of each row that it emits.
 */
interface Node {
  /** Returns the table, given the earlier ones of the plan. */
  Table<String, Row> build(String name, Pipeline pipeline, List<Table<String, Row>> earlier);

  /** Returns a query with the columns k, ref and n, of the tables n0, n1 and so on. */
  String sql();

  /** Returns what a key's rows must come of, given the changes of the earlier tables. */
  Promise promise(String key, List<History> earlier);

  /** Returns whether it passes on a tombstone only for a key that has a row. */
  default boolean sparesTombstones() {
    return true;
  }

  /**
   * Each emitted row is the function of some prefix of every lane, and no prefix is shorter than
   * for the row before.
   *
   * @param lanes the states that each lane goes through
   */
  record Promise(List<List<Map<String, Row>>> lanes, Function<List<Map<String, Row>>, Row> row) {}
}
