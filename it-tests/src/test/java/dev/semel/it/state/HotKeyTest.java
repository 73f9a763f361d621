package dev.semel.it.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Semel;
import dev.semel.Topic;
import dev.semel.harness.Child;
import dev.semel.harness.Jvm;
import dev.semel.it.Patience;
import dev.semel.it.PipelineTest;
import dev.semel.state.State;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One key whose state is far larger than a record. */
@Timeout(600)
class HotKeyTest extends PipelineTest {
  private static final long START = Duration.ofDays(19_000).toMillis();

  private void send(int records) {
    for (int from = 0; from < records; from += 100_000) {
      kafka.send(
          IntStream.range(from, Math.min(records, from + 100_000))
              .mapToObj(n -> new ProducerRecord<>(input, 0, "hot", String.valueOf(n)))
              .toList());
    }
  }

  private LongSummaryStatistics changelogRecordBytes() {
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    kafka.readBytes(
        changelog,
        record ->
            sizes.accept(record.serializedKeySize() + Math.max(0, record.serializedValueSize())));
    return sizes;
  }

  @Test
  void fiftyThousandSessionsWaitForAnotherPartition() throws Exception {
    kafka.createTopic(input, 2);
    pipeline
        .read(numbersIn, EventTime.<Long>of(minute -> START + 60_000 * minute))
        .shuffle(Topic.json("by-key", Long.class))
        .window("sessions", Windows.sessions(Duration.ofSeconds(10)), Aggregate.count())
        .map(Windowed::value)
        .write(numbersOut);
    send(50_000);
    runToEnd(pipeline, "run.keep.open", true);
    assertThat(kafka.values(output)).isEmpty();
    runToEnd(pipeline);

    assertThat(kafka.values(output)).hasSize(50_000).containsOnly("1");
    AtomicLong bytes = new AtomicLong();
    kafka.readBytes(
        name + "--by-key-changelog",
        record -> bytes.addAndGet(record.serializedKeySize() + record.serializedValueSize()));
    assertThat(bytes.get()).isBetween(50_000L * 30, 50_000L * 150);
  }

  @Test
  void aDayThatHopsEachSecondMergesLittleForEachResult() throws Exception {
    AtomicLong merges = new AtomicLong();
    kafka.createTopic(input, 1);
    pipeline
        .read(numbersIn, EventTime.<Long>of(n -> START + 40_000 * n))
        .window(
            "day",
            Windows.hopping(Duration.ofDays(1), Duration.ofSeconds(1)),
            Aggregate.<Long, Long>of(
                Serdes.Long(),
                0L,
                Math::max,
                (one, other) -> {
                  merges.incrementAndGet();
                  return Math.max(one, other);
                }))
        .map(Windowed::value)
        .write(numbersOut);
    send(500);
    runToEnd(pipeline);

    int windows = 86_400 + 499 * 40;
    assertThat(kafka.values(output))
        .isEqualTo(IntStream.range(0, windows).mapToObj(n -> "" + Math.min(499, n / 40)).toList());
    assertThat(merges.get()).isLessThan(20L * windows);
  }

  @Test
  void aDistinctCountOutgrowsARecord() {
    countOnASmallHeap(30_000);
  }

  @Test
  @Tag("chaos")
  void aDistinctCountOutgrowsTheHeap() {
    countOnASmallHeap(1_500_000);
  }

  /** The last fifth of the records repeat ids. */
  private void countOnASmallHeap(int ids) {
    kafka.createTopic(input, 1);
    send(ids + ids / 4);
    runOnASmallHeap(Counter.class, ids);

    assertThat(kafka.values(output)).containsExactly("" + ids, "" + ids);
    assertThat(changelogRecordBytes().getMax()).isLessThan(40_000);
    assertThat(changelogRecordBytes().getSum()).isLessThan(300L * ids);
  }

  static final class Counter {
    public static void main(String[] args) throws InterruptedException {
      long ids = Long.parseLong(args[5]);
      Pipeline pipeline = Pipeline.named(args[2]);
      pipeline
          .read(Topic.json(args[3], Long.class), EventTime.<Long>of(n -> START))
          .window(
              "ids",
              Windows.hopping(Duration.ofHours(2), Duration.ofHours(1)),
              Aggregate.<Long>distinctCount(
                  n -> new UUID(n % ids * 0x9E3779B97F4A7C15L, 0).toString()))
          .map(Windowed::value)
          .write(Topic.json(args[4], Long.class));
      run(pipeline, args);
    }
  }

  @Test
  void aMapAListAndAJoinThatEachOutgrowTheHeapAreDeletedByOneRecord() {
    int records = 20_000;
    kafka.createTopic(input, 1);
    send(records + 1);

    runOnASmallHeap(Hoarder.class, records);

    assertThat(kafka.values(output)).containsExactly("" + (records - 1));
    Set<ByteBuffer> live = new HashSet<>();
    kafka.readBytes(
        changelog,
        record -> {
          live.remove(ByteBuffer.wrap(record.key()));
          if (record.value() != null) {
            live.add(ByteBuffer.wrap(record.key()));
          }
        });
    assertThat(live).as("the join's first record").hasSize(1);
  }

  /** Keeps 8 kB thrice for each record but the last. */
  static final class Hoarder {
    public static void main(String[] args) throws InterruptedException {
      long last = Long.parseLong(args[5]);
      String bulk = "x".repeat(8_000);
      var map = State.map("map", Serdes.Long(), Serdes.String());
      var list = State.list("list", Serdes.String());
      Pipeline pipeline = Pipeline.named(args[2]);
      var numbers = pipeline.read(Topic.json(args[3], Long.class));
      numbers
          .<String>process(
              (message, context) -> {
                long n = message.value();
                if (n < last) {
                  context.state(map).put(n, bulk);
                  context.state(list).add(bulk);
                  context.emit(bulk + n);
                } else {
                  context.state(map).clear();
                  context.state(list).clear();
                }
              },
              map,
              list)
          .withSerde(Serdes.String())
          .join(
              numbers.filter(n -> n == last),
              Join.first("join"),
              (text, unused) -> Long.parseLong(text.substring(bulk.length())))
          .filter(n -> n == last - 1)
          .write(Topic.json(args[4], Long.class));
      run(pipeline, args);
    }
  }

  private void runOnASmallHeap(Class<?> main, int size) {
    List<String> command = new ArrayList<>(Jvm.command(Jvm.OWN_CLASS_PATH, List.of("-Xmx160m")));
    command.addAll(
        List.of(
            main.getName(), kafka.servers(), scratch.toString(), name, input, output, "" + size));
    Child child = Child.start(command, scratch.resolve("child.log"));
    try {
      assertThat(child.exitsWithin(Duration.ofMinutes(8))).isTrue();
      assertThat(child.awaitExit()).as(child.log()).isZero();
    } finally {
      child.kill();
    }
  }

  private static void run(Pipeline pipeline, String[] args) throws InterruptedException {
    Map<String, Object> settings = new HashMap<>(Patience.SETTINGS);
    settings.putAll(
        Map.of("bootstrap.servers", args[0], "state.dir", args[1] + "/state", "run.to.end", true));
    try (Running running = Semel.start(pipeline, settings)) {
      running.await();
    }
  }
}
