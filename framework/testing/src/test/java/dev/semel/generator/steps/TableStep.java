package dev.semel.generator.steps;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Ordering;
import dev.semel.Table;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Sink;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;

/**
 * Makes a table of a flow, and passes it through a step that gives each row back. What tables
 * compute is for {@code RandomTablesTest}; this puts them behind every other kind of step.
 */
record TableStep(Form form) implements Sink {
  enum Form {
    STORED,
    KEY_JOIN,
    FOREIGN_KEY,
    GROUP
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    return in.needKeys();
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    Table<String, String> rows =
        at.in().map(value -> "" + value).withSerde(Values.SERDE).toTable(at.name + "-rows");
    Table<String, String> same =
        switch (form) {
          case STORED -> rows.stored(at.name);
          case KEY_JOIN -> rows.join(at.name, rows, (row, own) -> row);
          case FOREIGN_KEY -> rows.joinOn(at.name, rows, (key, row) -> key, (row, own) -> own);
          case GROUP ->
              rows.groupBy(
                  at.name,
                  Serdes.String(),
                  (key, row) -> key,
                  Aggregate.list(Ordering.<String>by(row -> row), Values.SERDE)
                      .map(all -> String.join("+", all)));
        };
    at.guarded(same.toFlow().map(at::flaky)).write(Values.topic(at.name));
    return null;
  }

  @Override
  public void accept(Meaning at, Item item) {
    at.needOrder(item.key(), item);
    at.write(item.withValue("" + item.value()));
  }

  @Override
  public boolean thins() {
    return true;
  }

  @Override
  public boolean matches(List<Item> expected, List<String> found) {
    List<String> all = Sink.values(expected);
    return Sink.endAlike(all, found) && all.containsAll(found);
  }
}
