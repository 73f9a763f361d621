package dev.semel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** Finding the record that has made a state impossible to store. */
class HalvingTest {
  private static final Topic<String, Long> NUMBERS = Topic.json("numbers", Long.class);
  private static final Topic<String, Long> SUMS = Topic.json("sums", Long.class);
  private static final int RECORDS = 2_000;
  private static final long HUGE = 1L << 40;

  private final AtomicInteger encodings = new AtomicInteger();

  private Simulation summing(List<Long> numbers) {
    var sums =
        Serdes.<Long>serdeFrom(
            (topic, sum) -> {
              encodings.incrementAndGet();
              if (sum >= HUGE) {
                throw new IllegalArgumentException("Too much");
              }
              return new LongSerializer().serialize(topic, sum);
            },
            Serdes.Long().deserializer());
    Pipeline pipeline = Pipeline.named("job").onFailure(OnFailure.deadLetter());
    pipeline
        .read(NUMBERS)
        .mapWithState(
            State.value("sum", sums, 0L),
            (number, sum) -> {
              sum.set(sum.get() + number);
              return sum.get();
            })
        .write(SUMS);
    Simulation simulation = Simulation.withoutFaults().partitions(1).start(pipeline);
    numbers.forEach(number -> simulation.send(NUMBERS, "k", number));
    return simulation;
  }

  @Test
  void oneBadRecordAmongThousandsCostsFewEncodings() {
    Simulation simulation =
        summing(LongStream.rangeClosed(0, RECORDS).mapToObj(n -> n == 1_234 ? HUGE : 1).toList());

    assertThat(simulation.values(SUMS, "k"))
        .isEqualTo(LongStream.rangeClosed(1, RECORDS).boxed().toList());
    assertThat(simulation.deadLetters()).hasSize(1);
    assertThat(encodings.get()).isLessThan(80);
  }

  @Test
  void manyBadRecordsCostAFewEncodingsEach() {
    Simulation simulation =
        summing(LongStream.range(0, 300).mapToObj(n -> n % 3 == 0 ? 1 : HUGE).toList());

    assertThat(simulation.values(SUMS, "k"))
        .isEqualTo(LongStream.rangeClosed(1, 100).boxed().toList());
    assertThat(simulation.deadLetters()).hasSize(200);
    assertThat(encodings.get()).isLessThan(4 * 300);
  }
}
