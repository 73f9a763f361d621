package dev.semel.bench.input;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InputTest {
  private final Input input = new Input(20_000, 1_000);

  @Test
  void opensWithEveryAccountAndThenRevisitsThem() {
    assertThat(IntStream.range(0, 1_000).mapToObj(input::key).distinct()).hasSize(1_000);
    assertThat(IntStream.range(1_000, 20_000).mapToObj(input::key).distinct()).hasSize(1_000);
  }

  @Test
  void isTheSameEachTime() {
    assertThat(values(new Input(20_000, 1_000))).isEqualTo(values(input));
  }

  @Test
  void recordsHaveAboutAHundredBytes() {
    assertThat(values(input)).allSatisfy(value -> assertThat(value).hasSizeBetween(85, 110));
  }

  private static List<String> values(Input input) {
    return IntStream.range(0, input.records()).mapToObj(input::json).toList();
  }
}
