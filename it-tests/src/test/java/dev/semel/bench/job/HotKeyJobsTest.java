package dev.semel.bench.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.sim.Simulator;
import dev.semel.internal.sim.kafka.ModelLog;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The work of each step under one hot key, counted in the simulator. */
@Tag("slow")
@Timeout(120)
class HotKeyJobsTest {
  private static final Topic<String, Long> IN = Topic.json("numbers", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("results", Long.class);
  private static final int RECORDS = 1_200;
  private static final int RECORDS_PER_EPOCH = 250;

  private record Work(long inputsAndResults, long lookups, long changelogBytes) {}

  static Stream<Named<HotKeyJob>> jobs() {
    return HotKeyJobs.all().stream().map(job -> Named.of(job.name(), job));
  }

  @ParameterizedTest
  @MethodSource("jobs")
  void tenTimesTheInputIsAboutTenTimesTheWork(HotKeyJob job) {
    Work usual = run(job, RECORDS);
    Work tenfold = run(job, 10 * RECORDS);
    System.out.println(job.name() + ": " + usual + ", and for ten times the input " + tenfold);

    assertThat(tenfold.lookups).isLessThanOrEqualTo(16 * usual.lookups + RECORDS);
    assertThat(tenfold.lookups).isLessThan(50 * tenfold.inputsAndResults);
    assertThat(tenfold.changelogBytes).isLessThanOrEqualTo(18 * usual.changelogBytes);
  }

  private static Work run(HotKeyJob job, long records) {
    Pipeline pipeline = job.pipeline("job", IN, OUT, n -> n);
    Simulator simulator =
        new Simulator(PlanAccess.get().plan(pipeline), Map.of(), 1, OptionalLong.empty());
    ModelLog input = simulator.kafka().logs(IN.name()).get(0);
    for (long n = 0; n < records; n++) {
      byte[] value = Long.toString(n).getBytes(UTF_8);
      simulator.offer(
          () -> input.append(HotKeyJob.START, "hot".getBytes(UTF_8), value, new Header[0]));
      if (n % RECORDS_PER_EPOCH == 0) {
        simulator.settle();
      }
    }
    simulator.settle();
    long lookups = simulator.stateLookups(); // The end of the input starts a new instance.
    simulator.endInput();
    simulator.settle();
    lookups += simulator.stateLookups();

    LongSummaryStatistics results = new LongSummaryStatistics();
    InputBatch output = Simulator.committed(simulator.kafka().logs(OUT.name()).get(0));
    for (int i = 0; i < output.size(); i++) {
      results.accept(Long.parseLong(new String(output.value(i), UTF_8)));
    }
    assertThat(job.right().test(records, results)).as("%d give %s", records, results).isTrue();
    long bytes =
        simulator.plan().stages().stream()
            .flatMap(
                stage -> simulator.kafka().logs("job--" + stage.name() + "-changelog").stream())
            .mapToLong(log -> Simulator.committed(log).bytes())
            .sum();
    return new Work(records + results.getCount(), lookups, bytes);
  }
}
