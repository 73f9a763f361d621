package dev.semel.bench.streams.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.bench.streams.Rows;
import dev.semel.bench.streams.Topics;
import dev.semel.nexmark.Results.Hottest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * Query 5. A bid is counted once, in a tumbling window, and the hopping windows add up those
 * counts. An auction's bids share a partition, so only each partition's leaders are repartitioned.
 * A row is a count and an auction.
 */
final class HottestAuctions {
  private static final Duration SIZE = Duration.ofSeconds(10);
  private static final Duration EVERY = Duration.ofSeconds(2);

  private HottestAuctions() {}

  static void describe(StreamsBuilder builder, String output) {
    KTable<Windowed<byte[]>, Long> steps =
        Topics.bids(builder)
            .groupByKey()
            .windowedBy(Windowing.tumbling(EVERY))
            .count(Windowing.store("steps", Serdes.Long()));

    // Counts only rise, so the highest of all updates is final, and these need no suppress.
    KStream<Windowed<Windowed<byte[]>>, byte[]> counts =
        InPlace.groupAcrossWindows(Windowing.closed(steps), Serdes.ByteArray())
            .windowedBy(Windowing.tumbling(SIZE).advanceBy(EVERY))
            .reduce(
                Long::sum,
                Windowing.<Windowed<byte[]>, Long>store("counts", Serdes.Long())
                    .withCachingDisabled())
            .toStream()
            .mapValues((window, bids) -> row(bids, window.key().key()));

    // One step updates windows whose ends are nearly a size apart, hence the grace.
    var local =
        InPlace.groupAll(
                Windowing.atWindowEnd(counts),
                InPlace.withoutWindow(InPlace.withoutWindow(Rows.NONE)))
            .windowedBy(TimeWindows.ofSizeAndGrace(EVERY, SIZE))
            .reduce(Leaders::merge, Windowing.store("local", Serdes.ByteArray()));

    KTable<Windowed<String>, byte[]> leaders =
        Lanes.repartition(
                Windowing.closed(local).selectKey((window, rows) -> "all"),
                Serdes.String(),
                Serdes.ByteArray(),
                1)
            .groupByKey(Grouped.with(Serdes.String(), Serdes.ByteArray()))
            .windowedBy(Windowing.tumbling(EVERY))
            .reduce(Leaders::merge, Windowing.store("leaders", Serdes.ByteArray()));

    Windowing.closed(leaders)
        .flatMap((window, rows) -> results(window.window().end(), ByteBuffer.wrap(rows)))
        .to(output, Topics.results(Hottest.class));
  }

  private static byte[] row(long bids, byte[] key) {
    long auction = Long.parseLong(new String(key, UTF_8));
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(bids).putLong(auction).array();
  }

  private static List<KeyValue<String, Hottest>> results(long end, ByteBuffer rows) {
    List<KeyValue<String, Hottest>> results = new ArrayList<>();
    while (rows.hasRemaining()) {
      long bids = rows.getLong();
      results.add(KeyValue.pair(Long.toString(end), new Hottest(end, rows.getLong(), bids)));
    }
    return results;
  }
}
