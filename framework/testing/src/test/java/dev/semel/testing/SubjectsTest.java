package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Ordering;
import dev.semel.Pipeline;
import dev.semel.Table;
import dev.semel.Topic;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.plan.Subjects;
import dev.semel.state.State;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

class SubjectsTest {
  private final Set<String> told = new TreeSet<>();

  /** Notes the subjects that a registry's serde would write under. */
  private Serde<String> noting(String suffix) {
    return Serdes.serdeFrom(
        (topic, text) -> {
          told.add(topic + suffix);
          return text.getBytes(UTF_8);
        },
        (topic, bytes) -> new String(bytes, UTF_8));
  }

  private Topic<String, String> topic(String name) {
    return Topic.of(name, noting("-key"), noting("-value"));
  }

  @Test
  void aPlanListsJustTheSubjectsThatItsShufflesAndStatesUse() {
    Serde<String> values = noting("-value");
    Topic<String, String> in = topic("in");
    Topic<String, String> rows = topic("rows");
    Topic<String, String> others = topic("others");
    Topic<String, String> out = Topic.json("out", String.class);
    Pipeline pipeline = Pipeline.named("job");
    var flow = pipeline.read(in, EventTime.<String>of(text -> 1L)).shuffle(topic("again"));
    flow.mapBlocking(Async.named("ask"), call -> call.value()).write(out);
    flow.mapWithState(
            State.map("seen", noting("-key"), values),
            (text, seen) -> {
              seen.put(text, text);
              return text;
            })
        .write(out);
    flow.sortByTime("sorted").write(out);
    flow.join(flow, Join.ever("both"), (one, other) -> one).write(out);
    flow.window(
            "minutes",
            Windows.tumbling(Duration.ofMinutes(1)),
            Aggregate.<String>count()
                .and(Aggregate.top(1, Comparator.naturalOrder(), values), (count, top) -> "" + top))
        .map(Windowed::value)
        .write(out);
    Table<String, String> table = pipeline.table(rows);
    Table<String, String> second = pipeline.table(others);
    table.join("by-key", second, (one, other) -> one).write(out);
    table.joinOn("by-value", second, row -> row, (one, other) -> one).write(out);
    table
        .groupBy(
            "grouped",
            noting("-key"),
            row -> row,
            Aggregate.<String>count()
                .and(
                    Aggregate.list(Ordering.<String>by(text -> text), values),
                    (count, all) -> "" + all))
        .write(out);

    Simulation.withoutFaults()
        .start(pipeline)
        .send(in, "k", "k")
        .send(rows, "k", "k")
        .send(others, "k", "k")
        .endInput()
        .records(out);

    told.removeIf(subject -> !subject.startsWith("job-"));
    assertThat(Subjects.of(PlanAccess.planOf(pipeline)))
        .map(Subjects.Subject::name)
        .containsExactlyElementsOf(told);
  }
}
