package dev.semel.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StateKindTest {
  /** Control topics hold these, and a state whose text changed would be refused as another kind. */
  @Test
  void eachKindKeepsItsStoredText() {
    Stream<StateKind> kinds =
        Stream.<StateKind[]>of(
                StateKind.Declared.values(),
                new StateKind[] {
                  new StateKind.Frames("days in UTC"),
                  new StateKind.Sessions(5),
                  new StateKind.Sliding(7),
                  new StateKind.JoinWithin(1, 2),
                  StateKind.StoredTable.ROWS,
                  new StateKind.Groups("count, sum"),
                  new StateKind.TableJoin("left by key")
                },
                StateKind.OtherJoin.values(),
                StateKind.BuiltIn.values())
            .flatMap(Stream::of);

    assertThat(kinds.map(StateKind::text))
        .containsExactly(
            "value",
            "map",
            "list",
            "window of days in UTC",
            "session window with a gap of 5 ms",
            "sliding window of 7 ms",
            "join within 1 ms before and 2 ms after",
            "stored table",
            "grouped table of count, sum",
            "join of tables, left by key",
            "join as of the record's time",
            "join with no bound in time",
            "join to the first record",
            "step that makes calls",
            "sort by event time",
            "deduplication",
            "timer",
            "agenda in event time",
            "agenda in wall clock",
            "deadline per key",
            "log of a join",
            "buckets of a join",
            "last changes of a table",
            "pages of an aggregate",
            "sums of a window's frames",
            "older sessions",
            "list of a table's dead letters",
            "form of the keys of change events",
            "list of the keys to compute",
            "share of each row in its group",
            "multisets of a table",
            "table that foreign keys refer to",
            "copies of referred rows",
            "table that a flow is joined to",
            "watermark per sender",
            "list of the records that wait for a call or a retry");
  }
}
