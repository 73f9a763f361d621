package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Message;
import dev.semel.Pipeline;
import dev.semel.Topic;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** The steps that need no event time, on one partition and without faults. */
class BasicStepsTest {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, Long> OUT = Topic.json("out", Long.class);

  private final Pipeline pipeline = Pipeline.named("job");
  private final Simulation simulation = Simulation.withoutFaults().partitions(1);

  @Test
  void mapsFiltersAndFlatMapsInOrder() {
    pipeline
        .read(IN)
        .filter(n -> n % 2 == 1)
        .flatMap(n -> Collections.nCopies((int) (n / 2), n))
        .map(n -> 10 * n)
        .write(OUT);

    startAndSend(6, 1);

    assertThat(values(OUT)).containsExactly(30L, 50L, 50L);
  }

  @Test
  void branchTestsOnceAndMergeKeepsTheOrder() {
    var text = Topic.of("out", Serdes.String(), Serdes.String());
    var tests = new AtomicInteger();
    var sides = pipeline.read(IN).branch(n -> tests.incrementAndGet() % 2 == 0);
    sides.matching().map(n -> "odd " + n).merge(sides.rest().map(n -> "even " + n)).write(text);

    startAndSend(4, 1);

    assertThat(values(text)).containsExactly("even 0", "odd 1", "even 2", "odd 3");
    assertThat(tests).hasValue(4);
  }

  @Test
  void changesKeyHeadersAndTimestampOnOneBranchOnly() {
    long time = Instant.parse("2024-12-31T23:59:55Z").toEpochMilli();
    List<Header> headers = List.of(header("drop", "x"), header("set", "old"));
    var numbers = pipeline.read(IN);
    numbers
        .keyBy(n -> "n" + n)
        .setHeader("drop", n -> null)
        .setHeader("set", n -> "new".getBytes(UTF_8))
        .setTimestamp(n -> time + n)
        .write(OUT);
    numbers.write(OUT);

    simulation.start(pipeline).send(IN, new ProducerRecord<>("in", 0, time, "ada", 4L, headers));

    var written = simulation.records(OUT);
    assertThat(written).extracting(r -> r.value()).containsExactly(4L, 4L);
    assertThat(written).extracting(r -> r.key()).containsExactly("n4", "ada");
    assertThat(written).extracting(r -> r.timestamp()).containsExactly(time + 4, time);
    assertThat(written.get(0).headers()).containsExactly(header("set", "new"));
    assertThat(written.get(1).headers()).containsExactlyElementsOf(headers);
  }

  @Test
  void batchHandlerGetsManyRecordsAndEachResultKeepsItsKey() {
    List<Integer> sizes = new ArrayList<>();
    pipeline
        .read(IN)
        .mapBatch(
            batch -> {
              sizes.add(batch.size());
              return batch.stream().map(Message::value).toList();
            })
        .write(OUT);

    startAndSend(100, 100);

    assertThat(values(OUT)).isEqualTo(LongStream.range(0, 100).boxed().toList());
    assertThat(simulation.records(OUT)).allMatch(r -> r.key().equals("k" + r.value()));
    assertThat(sizes).anyMatch(size -> size > 1);
  }

  @Test
  void builtInAggregatesEmitAfterEveryRecord() {
    var numbers = pipeline.read(IN);
    numbers.aggregate("count", Aggregate.count()).keyBy(n -> "count").write(OUT);
    numbers.aggregate("sum", Aggregate.sum(n -> n)).keyBy(n -> "sum").write(OUT);
    numbers.aggregate("min", Aggregate.min(n -> n)).keyBy(n -> "min").write(OUT);
    numbers.aggregate("max", Aggregate.max(n -> n)).keyBy(n -> "max").write(OUT);

    simulation.start(pipeline).send(IN, "k", 5L).send(IN, "k", -2L).send(IN, "k", 9L);

    assertThat(valuesByKey())
        .containsOnly(
            entry("count", List.of(1L, 2L, 3L)),
            entry("sum", List.of(5L, 3L, 12L)),
            entry("min", List.of(5L, -2L, -2L)),
            entry("max", List.of(5L, 5L, 9L)));
  }

  @Test
  void latestPerKeyThinsUpdatesOutAndKeepsTheLast() {
    pipeline
        .read(IN)
        .aggregate("count", Aggregate.of(Json.serde(Long.class), 0L, (count, n) -> count + 1))
        .latestPerKey()
        .write(OUT);

    startAndSend(10_000, 2);

    assertThat(valuesByKey().values())
        .hasSize(2)
        .allSatisfy(counts -> assertThat(counts).endsWith(5_000L).hasSizeLessThan(2_500));
  }

  /** Sends the numbers from 0, spread in turn over the keys k0, k1 and so on. */
  private void startAndSend(int count, int keys) {
    simulation.start(pipeline);
    LongStream.range(0, count).forEach(n -> simulation.send(IN, "k" + n % keys, n));
  }

  private <V> List<V> values(Topic<String, V> topic) {
    return simulation.records(topic).stream().map(ConsumerRecord::value).toList();
  }

  private Map<String, List<Long>> valuesByKey() {
    return simulation.records(OUT).stream()
        .collect(groupingBy(ConsumerRecord::key, mapping(ConsumerRecord::value, toList())));
  }

  private static Header header(String name, String value) {
    return new RecordHeader(name, value.getBytes(UTF_8));
  }
}
