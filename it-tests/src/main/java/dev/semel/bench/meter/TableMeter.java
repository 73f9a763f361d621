package dev.semel.bench.meter;

import dev.semel.bench.BenchException;
import dev.semel.bench.check.TableCheck;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.input.Feed;
import dev.semel.bench.input.TableChanges;
import dev.semel.bench.input.Workload;
import dev.semel.bench.job.Job;
import dev.semel.bench.report.Figure;
import dev.semel.bench.report.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Times an engine on a backlog of changes to tables that it has loaded. The backlog is written in
 * one transaction, so it appears all at once. The time runs from then until the last output record
 * is committed. The output is read only afterwards, and must then be the expected table.
 */
public final class TableMeter implements Meter {
  private static final long PAUSE_MS = 25;

  /** Longer than the gap between two of Flink's checkpoints. */
  private static final Duration QUIET = Duration.ofMillis(2_500);

  /** What a reader could read of the output at some moment. */
  private record Sample(Mark mark, Map<TopicPartition, Long> ends) {}

  private final TableChanges changes;
  private final Feed feed;

  public TableMeter(TableChanges changes) {
    this.changes = changes;
    this.feed = changes.feed();
  }

  @Override
  public Workload workload() {
    return new Workload(feed, TableCheck::new, IntStream::empty);
  }

  @Override
  public void prepare(Broker broker, int partitions)
      throws BenchException, IOException, InterruptedException {
    broker.holdOnly(
        new Feed(new Object(), feed.topics(), changes.loaded(), feed.record()), partitions);
    broker.create(Job.OUTPUT, partitions);
  }

  @Override
  public void measure(Run run) throws BenchException, IOException, InterruptedException {
    Map<String, String> transactional = new HashMap<>(Tuning.PRODUCER);
    transactional.putAll(Map.of("transactional.id", "feed", "transaction.timeout.ms", "600000"));
    try (var reader = run.broker().reader(Job.OUTPUT);
        var producer = run.broker().producer(transactional)) {
      awaitResult(run, reader, changes.loaded());
      producer.initTransactions();
      producer.beginTransaction();
      for (int index = changes.loaded(); index < feed.records(); index++) {
        var unused = producer.send(feed.record().apply(index)); // A failure fails the commit.
      }
      producer.flush();
      for (String topic : feed.topics()) {
        run.broker().settle(topic);
      }
      producer.commitTransaction();
      Mark start = run.mark(changes.loaded());
      run.report(awaitResult(run, reader, feed.records()).since(start));
      run.stop();
      run.checkToEnd(reader);
    }
  }

  /** Returns the moment at which the output came to be the result of so many records. */
  private Mark awaitResult(Run run, KafkaConsumer<String, String> reader, int records)
      throws BenchException, InterruptedException {
    List<Sample> samples = new ArrayList<>();
    Map<TopicPartition, Long> read = new HashMap<>();
    TableCheck check = (TableCheck) run.check();
    boolean expecting = false;
    do {
      awaitQuiet(run, reader, records, samples);
      if (!expecting) {
        check.expect(changes.resultAfter(records));
        expecting = true;
      }
      Map<TopicPartition, Long> ends = samples.get(samples.size() - 1).ends;
      while (ends.entrySet().stream()
          .anyMatch(end -> reader.position(end.getKey()) < end.getValue())) {
        for (ConsumerRecord<String, String> output : reader.poll(Duration.ofMillis(100))) {
          run.check(output);
          read.put(new TopicPartition(output.topic(), output.partition()), output.offset());
        }
      }
      if (check.problem().isPresent() && quietFor(samples).compareTo(Run.STALL) > 0) {
        throw new BenchException(check.problem().orElseThrow());
      }
    } while (check.problem().isPresent());
    samples.add(sample(run, reader, records));
    return samples.stream()
        .filter(
            sample ->
                read.entrySet().stream()
                    .allMatch(
                        last -> sample.ends.getOrDefault(last.getKey(), 0L) > last.getValue()))
        .findFirst()
        .orElseThrow()
        .mark;
  }

  /**
   * Adds a sample whenever the output has moved, until all input is committed and it stands still.
   */
  private static void awaitQuiet(
      Run run, KafkaConsumer<String, String> reader, int records, List<Sample> samples)
      throws BenchException, InterruptedException {
    do {
      Thread.sleep(PAUSE_MS);
      run.checkAlive();
      if (samples.isEmpty()
          || !reader.endOffsets(reader.assignment()).equals(samples.get(samples.size() - 1).ends)) {
        samples.add(sample(run, reader, records));
      }
    } while (quietFor(samples).compareTo(QUIET) < 0 || run.committed() < records);
  }

  private static Sample sample(Run run, KafkaConsumer<String, String> reader, int records)
      throws BenchException {
    Map<TopicPartition, Long> ends = reader.endOffsets(reader.assignment());
    return new Sample(run.mark(records), ends);
  }

  private static Duration quietFor(List<Sample> samples) {
    return Duration.ofNanos(System.nanoTime() - samples.get(samples.size() - 1).mark.nanos());
  }

  @Override
  public double score(Outcome outcome) {
    return outcome.get(Figure.RECORDS_PER_SECOND);
  }
}
