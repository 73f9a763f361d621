package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Unfit;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.window.Join;
import java.util.ArrayList;
import java.util.List;

/** Joins each record to the other flow's latest value for its key as of its time. */
record AsOfJoinStep(boolean left) implements Step {
  private record Row(long time, String value) {}

  @Override
  public int inputs() {
    return 2;
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.merge(other).needKeysAndTime().without(Shape.Trait.PACED).with(Shape.Trait.FIRED);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return Pairs.build(at, Join.asOf(at.name), left);
  }

  @Override
  public void accept(Meaning at, Item item) {
    SortStep.sort(at, item, sorted -> join(at, sorted));
  }

  private void join(Meaning at, Item item) {
    Row latest = new Row(Long.MIN_VALUE, null);
    for (Row row : rowsOf(at, item.key())) {
      if (row.time <= item.time() && row.time >= latest.time) {
        latest = row;
      }
    }
    Unfit.unless(
        at.inOrder(List.of("row", item.key(), latest.time)), "an order between rows of one time");
    if (left || latest.value != null) {
      at.emit(item.withValue(at.checked(Values.of(at.name, item.value(), latest.value))));
    }
  }

  /**
   * An undated tombstone has its timestamp, but comes after the rows before it, and before the
   * next.
   */
  private static List<Row> rowsOf(Meaning at, String key) {
    List<Row> rows = new ArrayList<>();
    long greatest = Long.MIN_VALUE;
    Row tombstone = null;
    for (Item change : at.<Item>list(key)) {
      if (!isUndated(change)) {
        long time = change.time();
        if (tombstone != null && tombstone.time >= time) {
          rows.remove(rows.size() - 1);
          time = Math.max(time, greatest);
        }
        tombstone = null;
        greatest = Math.max(greatest, change.time());
        rows.add(new Row(time, change.value()));
      } else if (tombstone == null) {
        tombstone = new Row(Math.max(greatest, change.labels().timestamp()), null);
        rows.add(tombstone);
      }
    }
    return rows;
  }

  private static boolean isUndated(Item change) {
    return change.value() == null && change.labels().undated();
  }

  /** A plain table that is caught up holds nothing back, so its rows must be in Kafka in time. */
  @Override
  public void acceptOther(Meaning at, Item change) {
    Shape stream = at.shapeOf(0);
    Shape table = at.shapeOf(1);
    boolean punctual =
        !change.behind() && !(isUndated(change) && change.labels().timestamp() < change.time());
    Unfit.unless(
        table.is(Shape.Trait.FIRED)
            ? punctual
            : at.log().sentBefore(table.topics(), stream.topics())
                || (punctual && stream.topics().containsAll(table.topics())),
        "each row before the records that should see it");
    at.noteStrand(List.of("row", change.key(), change.time()), change);
    at.noteStrand(change.key(), change);
    boolean anyUndated = at.append(change.key(), change).stream().anyMatch(AsOfJoinStep::isUndated);
    Unfit.unless(
        !anyUndated || at.inOrder(change.key()), "an order between a tombstone and its key's rows");
  }
}
