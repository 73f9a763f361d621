package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.plan.Stage;
import dev.semel.state.State;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineTest {
  private final Pipeline pipeline = Pipeline.named("job");

  private Flow<String, Long> read(String topic) {
    return pipeline.read(Topic.json(topic, Long.class));
  }

  @Test
  void topicsThatShareStateAreOneStageAndAllOthersRunApart() {
    read("c").merge(read("b")).aggregate("count", Aggregate.count());
    read("y").merge(read("x")).write(Topic.json("out", Long.class));
    read("z").inStage("own").aggregate("sum", Aggregate.sum(n -> n));

    var stages = pipeline.plan().stages();

    assertThat(stages).extracting(Stage::name).containsExactly("b", "own", "x", "y");
    assertThat(stages)
        .extracting(Stage::inputs)
        .containsExactly(List.of("b", "c"), List.of("z"), List.of("x"), List.of("y"));
    assertThat(stages.get(2).outputs()).containsExactly("out");
  }

  @Test
  void stateAfterANewKeyIsRefusedAtTheLineThatAddsIt() {
    var rekeyed = read("a").merge(read("b").keyBy(Object::toString)).map(n -> n);

    assertThatThrownBy(() -> rekeyed.aggregate("count", Aggregate.count()))
        .hasMessageContainingAll("PipelineTest.java:", "follows keyBy");
  }

  @Test
  void oneStateCannotServeFlowsThatNeverMeet() {
    var state = State.json("total", Long.class, 0L);
    read("a").mapWithState(state, (n, total) -> n);
    read("b").mapWithState(state, (n, total) -> n);

    assertThatThrownBy(pipeline::plan).hasMessageContainingAll("'total'", "[a]", "[b]");
  }

  @Test
  void twoAggregatesCannotShareANameEvenIfTheyLookAlike() {
    var numbers = read("a");
    numbers.aggregate("total", Aggregate.count());

    assertThatThrownBy(() -> numbers.aggregate("total", Aggregate.sum(n -> n)))
        .hasMessageContaining("Two different states are named 'total'");
  }

  @Test
  void aTopicIsReadOnce() {
    read("a");

    assertThatThrownBy(() -> read("a")).hasMessageContaining("read twice");
  }

  @Test
  void anEmptyPipelineAndItsOwnInternalTopicsAreRefused() {
    assertThatThrownBy(pipeline::plan).hasMessageContaining("reads no topic");
    read("a").write(Topic.json("job-control", Long.class));
    assertThatThrownBy(pipeline::plan).hasMessageContaining("job-control is internal");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "..", "a/b", "a b", "ü", "a\nb"})
  void namesThatCouldNotBeATopicOrADirectoryAreRefused(String name) {
    assertThatThrownBy(() -> Pipeline.named(name))
        .hasMessageContaining("not a legal pipeline name")
        .message()
        .hasLineCount(1);
    assertThatThrownBy(() -> Topic.json(name, Long.class)).isInstanceOf(SemelException.class);
    assertThatThrownBy(() -> State.json(name, Long.class, 0L)).isInstanceOf(SemelException.class);
  }
}
