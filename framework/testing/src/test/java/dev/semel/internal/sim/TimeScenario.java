package dev.semel.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.testing.Simulation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Two random uses of event time in one pipeline, under one seed's faults. */
public final class TimeScenario implements LongConsumer {
  @Override
  public void accept(long seed) {
    Simulation simulation = Simulation.withFaults(seed);
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<TimeCase> cases = new ArrayList<>(allCases(random));
    Collections.shuffle(cases, random);
    try {
      run(simulation, cases.subList(0, 2), random);
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(cases.subList(0, 2) + ": " + e + "\n" + simulation, e);
    }
  }

  private static List<TimeCase> allCases(Random random) {
    LongSupplier span = () -> 5L * (1 + random.nextInt(16));
    return List.of(
        new WindowCases.Hopping(
            span.getAsLong(), 1 + random.nextInt(4), random.nextBoolean(), random.nextBoolean()),
        new WindowCases.Sessions(span.getAsLong(), random.nextBoolean()),
        new WindowCases.Cascade(span.getAsLong()),
        new JoinCases.Interval(span.getAsLong() - 5, span.getAsLong() - 5, random.nextBoolean()),
        new JoinCases.AsOf(random.nextBoolean()),
        new TimerCases.Silence(span.getAsLong()),
        new TimerCases.Deduplication(span.getAsLong()),
        new TimerCases.Expiry(span.getAsLong()),
        new WaitingCases.Calls(span.getAsLong(), random.nextBoolean()),
        new JoinCases.Ever());
  }

  private static void run(Simulation simulation, List<TimeCase> cases, Random random) {
    int partitions = 1 + random.nextInt(3);
    TimeInput left = new TimeInput("left", partitions, random);
    TimeInput right = new TimeInput("right", partitions, random);
    Pipeline pipeline = Pipeline.named("job");
    var leftFlow = left.read(pipeline);
    var rightFlow = right.read(pipeline);
    cases.forEach(one -> one.build(leftFlow, rightFlow).write(outputOf(one)));
    simulation.partitions(partitions).start(pipeline);

    // A record need not see rows that are written after it has been joined.
    boolean hasTable = cases.stream().anyMatch(JoinCases.AsOf.class::isInstance);
    for (int storm = 0; storm < 2; storm++) {
      // At times one topic comes wholly before the other.
      double leftShare = List.of(0.0, 0.5, 0.5, 1.0).get(random.nextInt(4));
      for (int i = 0; i < 60; i++) {
        boolean isLeft = random.nextDouble() < (storm == 0 ? leftShare : 1 - leftShare);
        (isLeft || (storm > 0 && hasTable) ? left : right).sendOne(simulation);
      }
      for (TimeCase one : cases) {
        assertThat(rowsOf(simulation, one)).containsAll(one.dueBy(left.watermark(), left));
      }
    }
    simulation.endInput();

    for (TimeCase one : cases) {
      assertThat(rowsOf(simulation, one))
          .as("%s", one)
          .isEqualTo(one.expected(left, right).stream().sorted().toList());
    }
    for (TimeInput input : List.of(left, right)) {
      assertThat(simulation.records(input.setAside).stream().map(ConsumerRecord::value))
          .containsExactlyInAnyOrderElementsOf(
              cases.stream().flatMap(one -> one.late(input, input.equals(left)).stream()).toList());
    }
  }

  private static Topic<String, String> outputOf(TimeCase one) {
    return Topic.json(one.getClass().getSimpleName(), String.class);
  }

  private static List<String> rowsOf(Simulation simulation, TimeCase one) {
    return simulation.records(outputOf(one)).stream().map(ConsumerRecord::value).sorted().toList();
  }
}
