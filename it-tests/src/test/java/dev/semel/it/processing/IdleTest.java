package dev.semel.it.processing;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.internal.commit.Stamp;
import dev.semel.internal.watermark.Outlook;
import dev.semel.it.PipelineTest;
import dev.semel.window.EventTime;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a pipeline with no input asks of a real broker. A slow machine only makes that less. */
class IdleTest extends PipelineTest {
  /** The offsets of the shuffles count the transactions' markers as well as the records. */
  private record Work(long shuffleOffsets, long commits, long adminRequests) {}

  @Test
  void anIdlePipelineIsQuiet() throws Exception {
    staysQuiet(6, Duration.ofSeconds(8));
  }

  @Test
  @Tag("chaos")
  void alsoWithManyPartitionsForAMinute() throws Exception {
    staysQuiet(64, Duration.ofMinutes(1));
  }

  @Test
  void aRunToTheEndClosesTheWindowsThatOnlyAStampHasPassed() throws Exception {
    kafka.createTopic(input, 1);
    pipeline
        .read(numbersIn, EventTime.<Long>of(n -> n))
        .shuffle(Topic.json("all", Long.class), 16)
        .window("count", Windows.tumbling(Duration.ofSeconds(2)), Aggregate.count())
        .map(Windowed::value)
        .write(numbersOut);
    Running live = start(pipeline);
    kafka.send(input, "a", "1");
    eventually(() -> assertThat(outlook().promises()).isNotEmpty());
    Thread.sleep(3_000); // So that the readings slow down, and the stop most likely comes first.
    kafka.send(input, "b", "2500");
    eventually(() -> assertThat(promisesBeyondRecords()).isTrue());
    live.close();

    runToEnd(pipeline, "run.keep.open", true);

    assertThat(kafka.values(output)).containsExactly("1");
  }

  @Test
  void aRunToTheEndEndsBesideALiveInstanceThatOnlyPromises() throws Exception {
    kafka.createTopic(input, 2);
    pipeline
        .read(numbersIn, EventTime.<Long>of(n -> n).idleAfter(Duration.ofMillis(500)))
        .shuffle(Topic.json("all", Long.class), 16)
        .window("count", Windows.tumbling(Duration.ofSeconds(2)), Aggregate.count())
        .map(Windowed::value)
        .write(numbersOut);
    awaitPartitions(start(pipeline), 18);
    kafka.send(input, "a", "1");
    awaitOutput(List.of("1"));
    eventually(() -> assertThat(promisesBeyondRecords()).isTrue());

    runToEnd(pipeline, "run.keep.open", true, "state.dir", scratch.resolve("b"));

    assertThat(kafka.values(output)).containsExactly("1");
  }

  private boolean promisesBeyondRecords() {
    return outlook().promises().values().stream()
        .anyMatch(promise -> promise.watermark() > promise.toldAll());
  }

  private Outlook outlook() {
    var offset = kafka.offsets(name).get(first);
    return Outlook.decode(offset == null ? null : offset.metadata());
  }

  private void staysQuiet(int partitions, Duration period) throws Exception {
    String table = name + "-table";
    kafka.createTopic(input, partitions);
    kafka.createTopic(table, 1);
    kafka.send(table, "all", "7");
    pipeline
        .read(numbersIn, EventTime.<Long>of(n -> n).idleAfter(Duration.ofMillis(500)))
        .shuffle(Topic.json("first", Long.class))
        .lookup(Topic.json(table, Long.class), n -> "all", (n, row) -> row)
        .keyBy(n -> "all")
        .shuffle(Topic.json("second", Long.class))
        .window("sum", Windows.tumbling(Duration.ofSeconds(2)), Aggregate.sum(n -> n))
        .map(Windowed::value)
        .write(numbersOut);
    kafka.send(input, "k", "0");
    awaitPartitions(start(pipeline, "num.standby.replicas", 1), 3 * partitions);
    awaitOutput(List.of("7"));

    long begun = System.nanoTime();
    Work before = workSoFar();
    Thread.sleep(period.toMillis());
    Work after = workSoFar();
    long seconds = Duration.ofNanos(System.nanoTime() - begun).toSeconds();

    assertThat(after.shuffleOffsets).isEqualTo(before.shuffleOffsets);
    // Each of the three stages commits a step of the clock every ten seconds.
    assertThat(after.commits - before.commits).isLessThanOrEqualTo(3 * (seconds / 10 + 3));
    assertThat(after.adminRequests - before.adminRequests).isBetween(1L, 20 + 8 * seconds);

    kafka.send(input, "k", String.valueOf(Duration.ofMinutes(9).toMillis()));
    awaitOutput(List.of("7", "7"));
  }

  private Work workSoFar() throws JMException {
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    long requests = 0;
    for (ObjectName admin :
        beans.queryNames(
            new ObjectName("kafka.admin.client:type=admin-client-metrics,client-id=*" + name + "*"),
            null)) {
      requests += ((Number) beans.getAttribute(admin, "request-total")).longValue();
    }
    return new Work(
        Stream.of("first", "second")
            .flatMap(one -> kafka.endOffsets(name + "--" + one + "-shuffle").values().stream())
            .mapToLong(end -> end)
            .sum(),
        kafka.offsets(name).values().stream()
            .mapToLong(offset -> requireNonNull(Stamp.decode(offset.metadata())).epoch())
            .max()
            .orElseThrow(),
        requests);
  }
}
