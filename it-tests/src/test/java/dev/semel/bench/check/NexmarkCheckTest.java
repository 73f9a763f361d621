package dev.semel.bench.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.Suite;
import dev.semel.bench.input.Feed;
import dev.semel.bench.input.NexmarkInput;
import dev.semel.bench.job.Job;
import dev.semel.bench.job.NexmarkJob;
import dev.semel.testing.Simulation;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each query's check accepts what the query writes on the simulator, and nothing damaged. */
class NexmarkCheckTest {
  private static Topic<String, String> text(String topic) {
    return Topic.of(topic, Serdes.String(), Serdes.String());
  }

  /** Each has enough event time for some windows to close. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "q0",
        "q1",
        "q2",
        "q3",
        "q5",
        "q7",
        "q8",
        "q11",
        "q5-handmade",
        "q8-handmade",
        "q11-handmade"
      })
  void aCheckTellsTheTrueOutputFromOthers(String name) {
    NexmarkJob job = (NexmarkJob) Suite.NEXMARK.job(name);
    int query = job.query();
    NexmarkInput input = job.input(query <= 2 ? 5_000 : query == 11 ? 230_000 : 138_000, 12_000);
    Pipeline pipeline = Pipeline.named("job");
    job.describe(pipeline);
    Simulation simulation = Simulation.withoutFaults().start(pipeline);
    Feed feed = input.feed();
    IntStream.range(0, feed.records())
        .mapToObj(feed.record())
        .forEach(record -> simulation.send(text(record.topic()), record));
    List<ConsumerRecord<String, String>> rows = simulation.records(text(Job.OUTPUT));
    ExpectedRows expected = NexmarkReference.of(query, input);
    ConsumerRecord<String, String> first = rows.get(0);

    Check whole = fed(expected, rows);
    long accountedFor = whole.recordsAccountedFor();
    assertThat(whole.problem()).isEmpty();
    assertThat(accountedFor).isGreaterThan(feed.records() / 2L);
    assertThat(fed(expected, rows.subList(1, rows.size())).recordsAccountedFor())
        .isLessThan(accountedFor);
    assertThat(fed(expected, rows.subList(1, rows.size())).problem()).isPresent();

    whole.accept(first.key(), first.value());
    assertThat(whole.problem()).get().asString().endsWith("twice.");
    for (String[] wrong :
        new String[][] {
          {first.key() + "0", first.value()},
          {first.key(), first.value().replace(":1", ":2")},
          {first.key(), null}
        }) {
      Check check = fed(expected, rows);
      check.accept(wrong[0], wrong[1]);
      assertThat(check.problem()).get().asString().endsWith("does not yield.");
    }
  }

  private static Check fed(ExpectedRows expected, List<ConsumerRecord<String, String>> rows) {
    Check check = expected.newCheck();
    rows.forEach(row -> check.accept(row.key(), row.value()));
    return check;
  }
}
