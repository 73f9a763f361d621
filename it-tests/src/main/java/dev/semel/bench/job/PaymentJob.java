package dev.semel.bench.job;

import dev.semel.bench.check.Check;
import dev.semel.bench.input.Feed;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Workload;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A job whose records are made from an {@link Input} of payments. */
public interface PaymentJob extends Job {
  Check check(Input input);

  default List<String> inputs() {
    return List.of(INPUT);
  }

  /** Returns the record at an index of the input. */
  default ProducerRecord<String, String> record(Input input, int index) {
    return new ProducerRecord<>(INPUT, input.key(index), input.json(index));
  }

  /** Returns the indexes of the records that must be dead letters. */
  default IntStream deadLetters(Input input) {
    return IntStream.empty();
  }

  default Workload on(Input input) {
    return new Workload(
        new Feed(input, inputs(), input.records(), index -> record(input, index)),
        () -> check(input),
        () -> deadLetters(input));
  }
}
