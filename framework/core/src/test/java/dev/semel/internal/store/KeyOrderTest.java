package dev.semel.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.model.Changes;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyOrderTest {
  private static List<List<String>> entriesOf(Changes changes) {
    return IntStream.range(0, changes.size())
        .mapToObj(
            i -> List.of(new String(changes.key(i), UTF_8), new String(changes.value(i), UTF_8)))
        .toList();
  }

  @Test
  void keysThatDifferSoonAfterTheirCommonStartAreSortedAndEqualOnesKeepTheirOrder() {
    Random random = new Random(1);
    for (int size : new int[] {0, 1, 2, 3, 1_024, 1_025}) {
      Changes changes = new Changes(1);
      for (int i = 0; i < size; i++) {
        String key =
            "a long common start " + (random.nextBoolean() ? "é" : "") + random.nextInt(300);
        changes.add(key.getBytes(UTF_8), String.valueOf(i).getBytes(UTF_8));
      }

      assertThat(entriesOf(KeyOrder.roughly(changes)))
          .isEqualTo(
              entriesOf(changes).stream().sorted(Comparator.comparing(one -> one.get(0))).toList());
    }
  }
}
