package dev.semel.internal.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.TaskId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class ChangelogPageTest {
  @Test
  void findsTheFirstLiveEntriesHoweverManyWereDeletedBeforeThem() {
    int mostPasses = 0;
    for (int seed = 0; seed < 50; seed++) {
      Random random = new Random(seed);
      TreeMap<Integer, Integer> live = new TreeMap<>();
      List<ConsumerRecord<ByteBuffer, ByteBuffer>> log = new ArrayList<>();
      for (int offset = 0; offset < 400; offset++) {
        int key = random.nextInt(100);
        Integer value = random.nextInt(400) < offset ? null : offset;
        live.compute(key, (same, old) -> value);
        log.add(
            new ConsumerRecord<>(
                "log",
                0,
                offset,
                ByteBuffer.wrap(new byte[] {0, (byte) key}),
                value == null ? null : ByteBuffer.allocate(4).putInt(value).flip()));
      }
      ChangelogPage page =
          new ChangelogPage(
              new Span(new TaskId("stage", 0), new byte[] {0, 10}, new byte[] {0, 90}, 5));
      int passes = 0;
      do {
        page.add(new InputBatch(new TopicPartition("log", 0), log, Position.at(400), false));
        mostPasses = Math.max(mostPasses, ++passes);
      } while (page.endPass());

      assertThat(
              IntStream.range(0, page.found().size())
                  .mapToObj(i -> ByteBuffer.wrap(page.found().value(i)).getInt()))
          .as("seed %d", seed)
          .containsExactlyElementsOf(live.subMap(10, 90).values().stream().limit(5).toList());
    }
    assertThat(mostPasses).isGreaterThan(1);
  }
}
