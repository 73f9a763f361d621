package dev.semel.bench.streams.stock;

import dev.semel.bench.streams.Rows;
import dev.semel.bench.streams.Topics;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Results.Highest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;

/**
 * Query 7. Each input partition finds its own highest bids. Only those are repartitioned, and the
 * bids at the very end of a window, which may equal its maximum but do not raise it. A row is a
 * price, an auction, a bidder, a time and the extra text.
 */
final class HighestBids {
  private static final Duration SIZE = Duration.ofSeconds(10);
  private static final long SIZE_MILLIS = SIZE.toMillis();

  private HighestBids() {}

  /** A bid in its own window, or at the end of the one before. */
  private record Entry(Bid bid, boolean closing) {}

  /** The rows that one partition has for a window. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Local(byte[] leaders, byte[] closing) {
    static final Local NONE = new Local(Rows.NONE, Rows.NONE);

    static Serde<Local> serde() {
      return Serdes.serdeFrom(
          (topic, local) -> local == null ? null : local.toBytes(),
          (topic, bytes) -> bytes == null ? null : of(bytes));
    }

    static Local of(byte[] bytes) {
      int split = Integer.BYTES + ByteBuffer.wrap(bytes).getInt();
      return new Local(
          Arrays.copyOfRange(bytes, Integer.BYTES, split),
          Arrays.copyOfRange(bytes, split, bytes.length));
    }

    byte[] toBytes() {
      return ByteBuffer.allocate(Integer.BYTES + leaders.length + closing.length)
          .putInt(leaders.length)
          .put(leaders)
          .put(closing)
          .array();
    }

    Local plus(Entry entry) {
      if (entry.bid.price() < Leaders.score(leaders)) {
        return this;
      }
      return entry.closing
          ? new Local(leaders, Rows.concat(closing, Rows.of(entry.bid)))
          : new Local(Leaders.merge(leaders, Rows.of(entry.bid)), closing);
    }
  }

  /** Gives a bid at the very end of a window to that window too. */
  private static final class Entries extends ContextualFixedKeyProcessor<byte[], Bid, Entry> {
    @Override
    public void process(FixedKeyRecord<byte[], Bid> record) {
      Bid bid = record.value();
      if (record.timestamp() % SIZE_MILLIS == 0) {
        context()
            .forward(record.withValue(new Entry(bid, true)).withTimestamp(record.timestamp() - 1));
      }
      context().forward(record.withValue(new Entry(bid, false)));
    }
  }

  static void describe(StreamsBuilder builder, String output) {
    KTable<Windowed<byte[]>, Local> locals =
        InPlace.groupAll(Topics.bids(builder).processValues(Entries::new), Rows.NONE)
            .windowedBy(Windowing.tumbling(SIZE))
            .aggregate(
                () -> Local.NONE,
                (key, entry, local) -> local.plus(entry),
                Windowing.store("local", Local.serde()));
    KStream<String, byte[]> highest =
        Windowing.atWindowEnd(Windowing.closed(locals))
            .map(
                (window, local) -> KeyValue.pair("all", Rows.concat(local.leaders, local.closing)));

    KTable<Windowed<String>, byte[]> candidates =
        Lanes.repartition(highest, Serdes.String(), Serdes.ByteArray(), 1)
            .groupByKey(Grouped.with(Serdes.String(), Serdes.ByteArray()))
            .windowedBy(Windowing.tumbling(SIZE))
            .reduce(Rows::concat, Windowing.store("candidates", Serdes.ByteArray()));

    Windowing.closed(candidates)
        .flatMapValues((window, rows) -> winners(window.window().end(), ByteBuffer.wrap(rows)))
        .selectKey((window, bid) -> Long.toString(bid.auction()))
        .to(output, Topics.results(Highest.class));
  }

  private static List<Highest> winners(long end, ByteBuffer rows) {
    List<Highest> bids = new ArrayList<>();
    while (rows.hasRemaining()) {
      long price = rows.getLong();
      bids.add(
          new Highest(
              end, rows.getLong(), rows.getLong(), price, rows.getLong(), Rows.readText(rows)));
    }
    OptionalLong maximum =
        bids.stream().filter(bid -> bid.dateTime() < end).mapToLong(Highest::price).max();
    bids.removeIf(bid -> maximum.isEmpty() || bid.price() != maximum.getAsLong());
    return bids;
  }
}
