package dev.semel.internal.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Origin;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.model.TopicRules;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;

class PackTest {
  private static final int MAX_RECORD_BYTES = 4_000;
  private static final TopicPartition PARTITION = new TopicPartition("s", 0);

  private final Outputs outputs = new Outputs(new Outputs.Pool());
  private final Packer packer =
      new Packer(new ShuffleTopic(new TopicRules("s", MAX_RECORD_BYTES, 0, 0, false), 2, Map.of()));

  private static String describe(byte[] key, byte[] value, Header[] headers) {
    return Arrays.toString(key) + Arrays.toString(value) + Arrays.toString(headers);
  }

  /** Writes to two partitions and rolls some back. Returns what the first must then have. */
  private List<String> write(Random random) {
    List<String> saved = new ArrayList<>();
    List<String> unsaved = new ArrayList<>();
    for (int i = 0; i < 400; i++) {
      byte[] key = random.nextInt(40) == 0 ? null : new byte[random.nextInt(4)];
      byte[] value = new byte[1 + (random.nextInt(30) == 0 ? 900 : random.nextInt(40))];
      random.nextBytes(value);
      value[0] = 1;
      Header[] headers =
          IntStream.range(0, random.nextInt(3))
              .mapToObj(n -> new RecordHeader("h" + n, random.nextBoolean() ? null : new byte[n]))
              .toArray(Header[]::new);
      int partition = random.nextInt(2);
      packer.add(partition, key, value, headers, outputs);
      if (partition == 0) {
        unsaved.add(describe(key, value, headers));
      }
      if (random.nextInt(150) == 0) {
        packer.rollBack();
        outputs.rollBack();
        unsaved.clear();
      } else if (random.nextInt(60) == 0 || i == 399) {
        packer.save(outputs);
        outputs.save();
        saved.addAll(unsaved);
        unsaved.clear();
      }
    }
    return saved;
  }

  private List<ConsumerRecord<ByteBuffer, ByteBuffer>> logOf(int wanted) {
    List<ConsumerRecord<ByteBuffer, ByteBuffer>> log = new ArrayList<>();
    outputs.forEach(
        (topic, partition, timestamp, key, value, headers) -> {
          assertThat(value.length).isLessThan(MAX_RECORD_BYTES / 2);
          if (partition == wanted) {
            var record =
                new ConsumerRecord<>(
                    topic,
                    partition,
                    log.size(),
                    key == null ? null : ByteBuffer.wrap(key),
                    ByteBuffer.wrap(value));
            Arrays.stream(headers).forEach(record.headers()::add);
            log.add(record);
          }
        });
    return log;
  }

  private List<InputBatch> read(int partition, Position start, int maxRecords) {
    var log = logOf(partition);
    InputBatch fetched =
        new InputBatch(
            PARTITION,
            log.subList((int) start.offset(), log.size()),
            Position.at(log.size()),
            false);
    List<InputBatch> batches = new ArrayList<>();
    for (Unpacker unpacker = new Unpacker(fetched, start, maxRecords); unpacker.hasNext(); ) {
      batches.add(unpacker.next());
    }
    return batches;
  }

  private static List<String> rowsOf(List<InputBatch> batches) {
    return batches.stream()
        .flatMap(
            batch ->
                IntStream.range(0, batch.size())
                    .mapToObj(i -> describe(batch.key(i), batch.value(i), batch.headers(i))))
        .toList();
  }

  @Test
  void rowsComeBackInOrderAndFromAnyPositionOn() {
    for (int seed = 0; seed < 20; seed++) {
      PackTest fresh = new PackTest();
      Random random = new Random(seed);
      List<String> expected = fresh.write(random);
      int maxRecords = 1 + random.nextInt(30);

      List<InputBatch> batches = fresh.read(0, Position.at(0), maxRecords);

      assertThat(rowsOf(batches)).as("seed %d", seed).isEqualTo(expected);
      assertThat(batches).allMatch(batch -> batch.size() <= maxRecords);
      int done = 0;
      for (InputBatch batch : batches) {
        int count = 1 + random.nextInt(batch.size());
        assertThat(rowsOf(fresh.read(0, batch.positionAfter(count), 1_000)))
            .as("seed %d", seed)
            .isEqualTo(expected.subList(done + count, expected.size()));
        done += batch.size();
      }
    }
  }

  @Test
  void eachRowHasAnOriginOfItsOwnAndBothSidesCountThemAlike() {
    write(new Random(1));
    List<Origin> origins = new ArrayList<>();
    long followed = 0;
    for (InputBatch batch : read(0, Position.at(0), 7)) {
      IntStream.range(0, batch.size()).mapToObj(batch::origin).forEach(origins::add);
      followed += batch.followedWithinPacks(0, 1) + batch.followedWithinPacks(1, batch.size());
    }
    for (InputBatch batch : read(1, Position.at(0), 1_000)) {
      followed += batch.followedWithinPacks(0, batch.size());
    }

    assertThat(origins).doesNotHaveDuplicates().hasSizeGreaterThan(3 * logOf(0).size());
    assertThat(followed)
        .isEqualTo(packer.furtherRows())
        .isEqualTo(outputs.records() - logOf(0).size() - logOf(1).size());
    assertThat(packer.heldBytes()).isZero();
  }

  @Test
  void anEmptyFetchKeepsTheRowThatTheTaskBeganAt() {
    Position start = Position.at(0).atRow(200);

    assertThat(read(0, start, 10)).extracting(InputBatch::next).containsExactly(start);
  }

  @Test
  void aRowBeyondItsPackStandsForTheNextOffset() {
    for (int n = 0; n < 3; n++) {
      packer.add(0, new byte[0], new byte[] {1}, new Header[0], outputs);
    }
    packer.save(outputs);

    assertThat(read(0, Position.at(0).atRow(4), 10))
        .singleElement()
        .matches(batch -> batch.size() == 0 && batch.next().equals(Position.at(1)));
  }

  @Test
  void aTaskThatBeginsWithinAPackDoesNotSkipItForBeingUnreadable() {
    byte[][] values = {{3, 0, 9, -1, -1}, {4, 0}, {1, 0}};
    for (byte[] value : values) {
      outputs.add("s", 0, -1, null, value, new Header[0]);
    }

    assertThat(read(0, Position.at(0).atRow(5), 10).get(0).value(0)).isEqualTo(values[0]);
    assertThat(read(0, Position.at(1).atRow(5), 10).get(0).value(0)).isEqualTo(values[1]);
    assertThat(read(0, Position.at(1).atRow(5), 10).get(0).positionOf(0))
        .isEqualTo(Position.at(1).atRow(5));
    assertThat(rowsOf(read(0, Position.at(2).atRow(2), 10))).isEmpty();
  }

  @Test
  void whatOnlyBeginsLikeAPackIsRefusedWhole() {
    byte[] sound = Pack.of(new byte[12], 0, 12);
    byte[][] damaged = {
      {3},
      {3, 0, 9, -1, -1},
      Arrays.copyOf(sound, sound.length - 1),
      Pack.of(new byte[] {0, 1, 0, 9, 0, 0, 7}, 0, 7),
      Pack.of(new byte[] {0, 0, 0, 0, 0, 4, 127, 0, 0, 0}, 0, 10),
      Pack.of(new byte[] {0, 0, 0, 0, 0, 8, 0, 0, 0, 1, -1, -1, -1, -1}, 0, 14)
    };
    for (byte[] value : damaged) {
      outputs.add("s", 0, -1, null, value, new Header[0]);
    }

    InputBatch batch = read(0, Position.at(0), 10).get(0);

    assertThat(batch.size()).isEqualTo(damaged.length);
    for (int i = 0; i < damaged.length; i++) {
      ByteBuffer value = batch.valueView(i);
      assertThat(batch.value(i)).isEqualTo(damaged[i]);
      assertThatThrownBy(() -> Envelope.open(value))
          .hasMessageContaining("not a record that Semel writes");
    }
  }

  @Test
  void packsThatCompressWellAreOpenedAFewAtATime() {
    for (int n = 0; n < 10_000; n++) {
      packer.add(0, new byte[0], new byte[400], new Header[0], outputs);
    }
    packer.save(outputs);

    List<InputBatch> batches = read(0, Position.at(0), 100_000);

    assertThat(batches).allMatch(batch -> batch.bytes() < 400_000);
    assertThat(batches.stream().mapToInt(InputBatch::size).sum()).isEqualTo(10_000);
    assertThat(batches.subList(0, batches.size() - 1)).allMatch(InputBatch::moreWaiting);
  }
}
