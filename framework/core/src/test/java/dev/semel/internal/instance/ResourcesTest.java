package dev.semel.internal.instance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResourcesTest {
  @Test
  void anInterruptIsKeptFromWhatClosesAndLeftForTheCaller() {
    List<Boolean> seen = new ArrayList<>();
    Resources resources = new Resources();
    resources.add(() -> seen.add(Thread.currentThread().isInterrupted()));

    Thread.currentThread().interrupt();
    resources.close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(seen).containsExactly(false);
  }
}
