package dev.semel.it.processing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Pipeline;
import dev.semel.Progress;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.harness.Wait;
import dev.semel.it.Gate;
import dev.semel.it.PipelineTest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsumptionTest extends PipelineTest {
  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void skipsAbortedRecordsAndCommitsPastThemSoThatLagIsZero(String protocol) {
    kafka.createTopic(input, 1);
    try (var producer = kafka.producer(Map.of("transactional.id", name + "-source"))) {
      producer.initTransactions();
      producer.beginTransaction();
      numbers(0, 3).forEach(n -> Wait.get(producer.send(new ProducerRecord<>(input, "k", n))));
      producer.commitTransaction();
      producer.beginTransaction();
      numbers(3, 5).forEach(n -> Wait.get(producer.send(new ProducerRecord<>(input, "k", n))));
      producer.abortTransaction();
    }

    Running running = start(copying(), "group.protocol", protocol);

    eventually(() -> assertThat(kafka.committed(name)).isEqualTo(7));
    assertThat(kafka.endOffsets(input)).containsEntry(first, 7L);
    eventually(() -> assertThat(running.progress().get(0).committed()).hasValue(7));
    awaitOutput(numbers(0, 3));
  }

  @Test
  void positionRunsAheadWhileACommitIsHeldUp() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 1, 1);
    var gate = new Gate();
    Running running = start(copying(), gate.beforeSending("0"));
    gate.awaitReached();

    sendNumbers(1, 50, 1);

    eventually(() -> assertThat(running.progress().get(0).position()).isEqualTo(50));
    assertThat(running.progress().get(0).committed().orElse(0)).isZero();
    assertThat(kafka.committed(name)).isZero();
    gate.open();
    eventually(() -> assertThat(running.progress().get(0).committed()).hasValue(50));
    awaitOutput(numbers(0, 50));
  }

  @Test
  void commitNowReturnsOnceAllThatWasProcessedIsCommitted() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 2_000, 1);
    pipeline.read(numbersIn).filter(n -> slowly(20)).write(numbersOut);
    // Under a backlog, nothing else would commit for an hour.
    Running running = start(pipeline, "commit.interval.ms", 3_600_000);
    eventually(() -> assertThat(running.progress()).anyMatch(at -> at.position() >= 10));
    long processed = running.progress().get(0).position();
    assertThat(kafka.committed(name)).isZero();

    running.commit();

    assertThat(running.progress().get(0).committed().orElseThrow())
        .isGreaterThanOrEqualTo(processed);
    eventually(() -> assertThat(kafka.values(output)).startsWith("0").contains("9"));
  }

  @Test
  void prefetchesWhileProcessingButOnlyUpToItsBound() throws Exception {
    kafka.createTopic(input, 1);
    String kilobyte = "x".repeat(1_000);
    kafka.send(
        IntStream.range(0, 20_000)
            .mapToObj(n -> new ProducerRecord<>(input, "k", kilobyte))
            .toList());
    var gate = new Gate();
    var processed = new AtomicInteger();
    pipeline
        .read(Topic.of(input, Serdes.String(), Serdes.String()))
        .map(
            text -> {
              gate.pass();
              return processed.incrementAndGet();
            });
    var fetched = new AtomicInteger();
    start(
        pipeline,
        "max.poll.records",
        100,
        "consumer.interceptor.classes",
        CountsFetched.class.getName(),
        "custom.fetched",
        fetched);
    gate.awaitReached();

    eventually(() -> assertThat(fetched).hasValueGreaterThan(3_000));
    throughout(Duration.ofSeconds(1), () -> assertThat(fetched).hasValueLessThan(5_000));

    gate.open();
    eventually(() -> assertThat(kafka.committed(name)).isEqualTo(20_000));
    assertThat(processed).hasValue(20_000);
  }

  public static final class CountsFetched implements ConsumerInterceptor<Object, Object> {
    private AtomicInteger fetched;

    @Override
    public void configure(Map<String, ?> settings) {
      fetched = (AtomicInteger) settings.get("fetched");
    }

    @Override
    public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
      fetched.addAndGet(records.count());
      return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void close() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void pauseHoldsInputAndKeepsTheTasksUntilResume(String protocol) throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 3, 1);
    Running running = start(copying(), "group.protocol", protocol, "max.poll.interval.ms", 4_000);
    awaitOutput(numbers(0, 3));
    var members = kafka.group(name).members();

    running.pause();
    sendNumbers(3, 6, 1);

    throughout(
        Duration.ofSeconds(5),
        () -> assertThat(running.progress()).extracting(Progress::position).containsExactly(3L));
    assertThat(kafka.group(name).members()).isEqualTo(members);
    running.resume();
    awaitOutput(numbers(0, 6));
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void seekRereadsOrSkipsAndIsCommitted(String protocol) throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 5, 1);
    Running running = start(copying(), "group.protocol", protocol);
    awaitOutput(numbers(0, 5));

    running.seek(first, 3);
    awaitOutput(List.of("0", "1", "2", "3", "4", "3", "4"));
    running.pause();
    sendNumbers(5, 10, 1);
    running.seek(first, 9);
    running.close();
    runToEnd(copying(), "group.protocol", protocol);

    awaitOutput(List.of("0", "1", "2", "3", "4", "3", "4", "9"));
  }

  @Test
  void seekIsRefusedOutsideTheLogAndOutsideThisInstance() {
    kafka.createTopic(input, 1);
    sendNumbers(0, 5, 1);
    Running running = start(copying());
    awaitPartitions(running, 1);

    assertThatThrownBy(() -> running.seek(first, 6))
        .hasMessageContaining("starts at 0 and ends at 5");
    assertThatThrownBy(() -> running.seek(new TopicPartition("other", 0), 0))
        .hasMessageContaining("not running here");
    running.close();
    assertThatThrownBy(running::commit).hasMessageContaining("has stopped");
  }

  @Test
  void seekIsRefusedWhereThereIsState() {
    kafka.createTopic(input, 1);
    Running running = start(counting());

    assertThatThrownBy(() -> running.seek(first, 0)).hasMessageContaining("feeds state");
  }

  @Test
  void aStepCannotWaitForItsOwnPipeline() {
    kafka.createTopic(input, 1);
    var self = new AtomicReference<Running>();
    pipeline
        .read(numbersIn)
        .map(
            n ->
                Wait.unchecked(
                    () -> {
                      self.get().commit();
                      return n;
                    }));
    self.set(start(pipeline));
    sendNumbers(0, 1, 1);

    assertThatThrownBy(self.get()::await).hasMessageContaining("cannot wait for the pipeline");
  }

  @Test
  void aNewOwnerStartsAtTheCommittedOffsetAndACleanStopLeavesTheGroup() throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 5, 1);
    runToEnd(copying());
    assertThat(kafka.group(name).members()).isEmpty();
    sendNumbers(5, 8, 1);

    runToEnd(copying(), "state.dir", scratch.resolve("b"));

    awaitOutput(numbers(0, 8));
  }

  @Test
  void twoPipelineNamesReadATopicIndependently() {
    kafka.createTopic(input, 1);
    sendNumbers(0, 5, 1);
    Pipeline other = Pipeline.named(name + "b");
    other.read(numbersIn).write(Topic.json(output + "b", Long.class));

    Stream.of(copying(), other).forEach(this::start);

    awaitOutput(numbers(0, 5));
    eventually(() -> assertThat(kafka.values(output + "b")).isEqualTo(numbers(0, 5)));
  }

  @Test
  void aRunToTheEndKeepsItsEndsAcrossAStopAndTheNextRunTakesNewOnes() throws Exception {
    kafka.createTopic(input, 2);
    sendNumbers(0, 5, 1);
    pipeline.read(numbersIn).filter(n -> 6 / (3 - n) != 0).write(numbersOut);
    assertThat(failureOf(pipeline)).hasMessageContaining("by zero");
    sendNumbers(5, 8, 1);

    runToEnd(copying());
    awaitOutput(numbers(0, 5));
    runToEnd(copying());
    awaitOutput(numbers(0, 8));
  }

  private static boolean slowly(long millis) {
    sleep(millis);
    return true;
  }
}
