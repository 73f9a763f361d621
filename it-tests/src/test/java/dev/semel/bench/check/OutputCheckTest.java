package dev.semel.bench.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.bench.Suite;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.job.AggregateJob;
import dev.semel.bench.job.LedgerJob;
import dev.semel.bench.job.PaymentJob;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Each job's check accepts a true output, worked out here by other means, and no damaged one. */
@ParameterizedClass
@ValueSource(
    strings = {"copy", "ledger", "ledger-shuffled", "aggregate-10k", "aggregate-2m", "latency"})
class OutputCheckTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Input INPUT = new Input(200, 5);

  private record Output(String key, String value) {}

  private final PaymentJob job;

  /** Sorted by key, so that the first few share one. Order between keys is free. */
  private final List<Output> outputs = new ArrayList<>();

  OutputCheckTest(String name) {
    job = (PaymentJob) Suite.CORE.job(name);
  }

  @BeforeEach
  void workOutTheTrueOutput() throws JsonProcessingException {
    Map<String, Long> counts = new HashMap<>();
    Map<String, Long> sums = new HashMap<>();
    for (int index = 0; index < INPUT.records(); index++) {
      Payment payment = JSON.readValue(INPUT.json(index), Payment.class);
      long count = counts.merge(payment.account(), 1L, Long::sum);
      long sum = sums.merge(payment.account(), payment.cents(), Long::sum);
      Object value = payment;
      if (job instanceof LedgerJob) {
        value = new LedgerJob.Balance(payment.id(), count, sum);
      } else if (job instanceof AggregateJob) {
        value = new AggregateJob.Total(count, sum);
      }
      outputs.add(new Output(payment.account(), JSON.writeValueAsString(value)));
    }
    outputs.sort(Comparator.comparing(Output::key));
  }

  private Optional<String> problem() {
    Check check = job.check(INPUT);
    outputs.forEach(output -> check.accept(output.key(), output.value()));
    return check.problem();
  }

  @Test
  void theTrueOutputPasses() {
    assertThat(problem()).isEmpty();
  }

  @Test
  void onlyAnAggregateMaySkipARecord() {
    outputs.remove(1);
    assertThat(problem().isEmpty()).isEqualTo(job instanceof AggregateJob);
  }

  @Test
  void aLostLastRecordFails() {
    outputs.remove(outputs.size() - 1);
    assertThat(problem()).get().asString().contains("a4 ends before");
  }

  @Test
  void aLostKeyFails() {
    outputs.removeIf(output -> output.key().equals("a2"));
    assertThat(problem()).get().asString().contains("a2 ends before");
  }

  @Test
  void aDoubledRecordFails() {
    outputs.add(1, outputs.get(1));
    assertThat(problem()).isPresent();
  }

  @Test
  void aDoubledLastRecordFails() {
    outputs.add(outputs.get(outputs.size() - 1));
    assertThat(problem()).isPresent();
  }

  @Test
  void reorderedRecordsFail() {
    Collections.swap(outputs, 1, 2);
    assertThat(problem()).isPresent();
  }

  @Test
  void aWrongAmountFails() {
    String wrong = outputs.get(1).value().replaceFirst("(\"(cents|balance|sum)\":-?)", "$11");
    outputs.set(1, new Output("a0", wrong));
    assertThat(problem()).get().asString().contains(wrong);
  }

  @Test
  void aRecordUnderAnotherKeyFails() {
    outputs.set(1, new Output("a1", outputs.get(1).value()));
    assertThat(problem()).isPresent();
  }

  @Test
  void aTombstoneFails() {
    outputs.add(1, new Output("a0", null));
    assertThat(problem()).isPresent();
  }

  @Test
  void aKeyThatIsNotInTheInputFails() {
    String value = outputs.get(0).value();
    for (String key : new String[] {null, "", "a", "a5", "a-1", "a00", "b0"}) {
      outputs.set(0, new Output(key, value));
      assertThat(problem()).as(key).get().asString().contains("is not in the input");
    }
  }
}
