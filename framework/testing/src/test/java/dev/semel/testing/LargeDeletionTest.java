package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.window.Join;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One record deletes more of a key's state than a task loads for that. */
class LargeDeletionTest {
  private static final Topic<String, String> COMMANDS = Topic.json("commands", String.class);
  private static final Topic<String, String> RESULTS = Topic.json("results", String.class);
  private static final String BULK = "x".repeat(20_000);
  private static final int ENTRIES = 200;

  private static Simulation start(Pipeline pipeline, int seed) {
    return (seed == 0 ? Simulation.withoutFaults() : Simulation.withFaults(seed))
        .partitions(1)
        .start(pipeline);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void aMapAndAListAreClearedWhollyOrNotAtAll(int seed) {
    var map = State.map("map", Serdes.Integer(), Serdes.String());
    var list = State.list("list", Serdes.String());
    Pipeline pipeline = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    pipeline
        .read(COMMANDS)
        .<String>process(
            (message, context) -> {
              String command = message.value();
              var entries = context.state(map);
              var elements = context.state(list);
              if (command.equals("add")) {
                entries.put(elements.size(), BULK);
                elements.add(BULK);
              } else if (command.equals("count")) {
                int[] count = {0};
                entries.forEach(entry -> count[0]++);
                context.emit(
                    count[0] + " " + entries.containsKey(ENTRIES - 2) + " " + elements.size());
              } else {
                String last = entries.get(ENTRIES - 1);
                entries.clear();
                elements.clear();
                entries.put(ENTRIES - 1, last);
                if (!entries.containsKey(ENTRIES - 2) && command.equals("clear and fail")) {
                  throw new IllegalStateException(command);
                }
              }
            },
            map,
            list)
        .write(RESULTS);
    Simulation simulation = start(pipeline, seed);
    IntStream.range(0, ENTRIES).forEach(n -> simulation.send(COMMANDS, "k", "add"));
    assertThat(Stored.by(simulation).live()).isEqualTo(2 * ENTRIES + 1);

    simulation.restart().send(COMMANDS, "k", "clear and fail").send(COMMANDS, "k", "count");
    assertThat(simulation.deadLetters()).hasSize(1);
    simulation.restart().send(COMMANDS, "k", "clear").send(COMMANDS, "k", "count");
    assertThat(Stored.by(simulation).live()).isEqualTo(1);
    simulation.restart().send(COMMANDS, "k", "count");

    assertThat(simulation.values(RESULTS, "k"))
        .containsExactly("200 true 200", "1 false 0", "1 false 0");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void aJoinKeepsNoneOfTheRecordsThatWaitedForTheFirst(int seed) {
    Topic<String, String> firsts = Topic.json("firsts", String.class);
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(COMMANDS)
        .join(
            pipeline.read(firsts),
            Join.first("join"),
            (left, right) -> left.substring(BULK.length()))
        .write(RESULTS);
    Simulation simulation = start(pipeline, seed);
    IntStream.range(0, ENTRIES).forEach(n -> simulation.send(COMMANDS, "k", BULK + n));
    assertThat(Stored.by(simulation).live()).isEqualTo(ENTRIES);

    simulation.restart().send(firsts, "k", "first");

    assertThat(Stored.by(simulation).live()).isEqualTo(1);
    assertThat(simulation.values(RESULTS, "k"))
        .isEqualTo(IntStream.range(0, ENTRIES).mapToObj(String::valueOf).toList());
  }

  @Test
  void aKeyThatFitsTheChangelogOnlyWhenCompressedIsDeletedWithTheRest() {
    var map = State.map("map", Serdes.String(), Serdes.String());
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(COMMANDS)
        .mapWithState(
            map,
            (command, entries) -> {
              if (command.equals("clear")) {
                entries.clear();
              } else {
                entries.put(command.equals("z") ? "z".repeat(1_500_000) : command, BULK);
              }
              return "done";
            })
        .write(RESULTS);
    Simulation simulation = start(pipeline, 0);
    IntStream.range(0, ENTRIES).forEach(n -> simulation.send(COMMANDS, "k", "a" + n));
    assertThat(Stored.by(simulation.send(COMMANDS, "k", "z")).live()).isEqualTo(ENTRIES + 1);

    simulation.restart().send(COMMANDS, "k", "clear");

    assertThat(Stored.by(simulation).live()).isZero();
  }
}
