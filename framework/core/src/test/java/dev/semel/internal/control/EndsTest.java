package dev.semel.internal.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.ControlLog;
import dev.semel.internal.model.Changes;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EndsTest {
  private static final TopicPartition INPUT = new TopicPartition("in", 0);
  private static final Ends.Scope SCOPE =
      new Ends.Scope(List.of(INPUT), List.of(), List.of(), List.of(), 0);

  private final Changes written = new Changes(1);

  @Test
  void theFirstClaimOnARunHoldsForAll() {
    ControlTopic second = instance("second");

    assertThat(begin(instance("first"), 10).of(INPUT)).isEqualTo(10);
    assertThat(begin(second, 20).of(INPUT)).isEqualTo(10);
  }

  /** With nothing to read, a run is over at once, so each instance that starts begins another. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5})
  void anInstanceThatIsOvertakenWhileItClaimsARunJoinsTheLatest(int laterRuns) {
    Runnable peers =
        () -> {
          for (int run = 1; run <= laterRuns; run++) {
            begin(instance("peer" + run), 10 + run);
          }
        };
    ControlTopic slow = new ControlTopic("control", log(peers), "slow");

    assertThat(begin(slow, 10).of(INPUT)).isEqualTo(10 + laterRuns);
  }

  private static Ends begin(ControlTopic control, long endOffset) {
    var cluster =
        (Cluster)
            Proxy.newProxyInstance(
                Cluster.class.getClassLoader(),
                new Class<?>[] {Cluster.class},
                (self, method, arguments) -> Map.of(INPUT, endOffset));
    return Ends.fix(control, cluster, SCOPE, false);
  }

  private ControlTopic instance(String name) {
    ControlTopic control = new ControlTopic("control", log(() -> {}), name);
    control.refresh();
    return control;
  }

  private ControlLog log(Runnable beforeRead) {
    return new ControlLog() {
      private int next;

      @Override
      public void append(Changes records) {
        copy(records, 0, written);
      }

      @Override
      public void appendLater(Changes records, Runnable onFailure) {
        append(records);
      }

      @Override
      public Changes readNew() {
        beforeRead.run();
        Changes records = new Changes(1);
        copy(written, next, records);
        next = written.size();
        return records;
      }

      @Override
      public void close(Duration timeout) {}
    };
  }

  private static void copy(Changes from, int first, Changes to) {
    for (int i = first; i < from.size(); i++) {
      to.add(from.key(i), from.value(i));
    }
  }
}
