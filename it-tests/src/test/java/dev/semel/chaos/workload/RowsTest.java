package dev.semel.chaos.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RowsTest {
  @Test
  void findsWhatIsMissingDoubledOrUnexpected() {
    assertThat(Rows.compare(List.of("a", "b"), List.of("b", "a"))).isEmpty();
    assertThat(Rows.compare(List.of("a", "b"), List.of("a", "a", "c")))
        .containsExactly(
            new Finding(Finding.Kind.DUPLICATE, "a"),
            new Finding(Finding.Kind.WRONG_STATE, "c"),
            new Finding(Finding.Kind.LOSS, "b"));
  }
}
