package dev.semel.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.cluster.Flavor;
import dev.semel.chaos.history.Output;
import dev.semel.chaos.rig.Protocol;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each of its tests under both group protocols, with -Pchaos. */
@Tag("chaos")
@ParameterizedClass
@EnumSource(Protocol.class)
abstract class ScenarioTest extends ChaosTest {
  /** What a worker logs when it does not know the outcome of a call, or the call has failed. */
  static final String RECOVERS = "recovers from a failed commit";

  /** How a coordinator refuses the offsets of a worker that has lost their partitions. */
  static final List<Errors> NOT_THE_OWNER =
      List.of(Errors.UNKNOWN_MEMBER_ID, Errors.ILLEGAL_GENERATION, Errors.STALE_MEMBER_EPOCH);

  /** How it refuses the commit of a transaction that it has aborted. */
  static final List<Errors> TOO_LATE =
      List.of(Errors.PRODUCER_FENCED, Errors.INVALID_PRODUCER_EPOCH, Errors.INVALID_TXN_STATE);

  @Parameter Protocol protocol;

  Flavor flavor() {
    return Flavor.CURRENT;
  }

  @BeforeEach
  void setUpForTheProtocol() {
    setUp(flavor(), protocol);
  }

  /** For a workload that only counts. */
  void assertEachKeyCountsUpTo(int keys, int count) {
    Map<String, List<Long>> counts =
        history.outputs().stream()
            .collect(
                Collectors.groupingBy(
                    Output::key, Collectors.mapping(o -> o.chain().count(), Collectors.toList())));
    List<Long> right = LongStream.rangeClosed(1, count).boxed().toList();
    assertThat(counts).hasSize(keys).allSatisfy((key, found) -> assertThat(found).isEqualTo(right));
  }
}
