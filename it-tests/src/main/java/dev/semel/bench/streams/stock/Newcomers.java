package dev.semel.bench.streams.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.bench.streams.Rows;
import dev.semel.bench.streams.Topics;
import dev.semel.nexmark.Results.Newcomer;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * Query 8. One tumbling aggregate for each person, which needs no scans as a windowed join would.
 * Only the sellers' ids are repartitioned. A value is a byte of flags, and then any name.
 */
final class Newcomers {
  private static final Duration SIZE = Duration.ofSeconds(10);
  private static final byte REGISTERED = 1;
  private static final byte SELLS = 2;
  private static final byte[] SELLER = {SELLS};

  private Newcomers() {}

  static void describe(StreamsBuilder builder, String output) {
    KStream<byte[], byte[]> sellers =
        Topics.auctions(builder)
            .map(
                (id, auction) ->
                    KeyValue.pair(Long.toString(auction.seller()).getBytes(UTF_8), SELLER));
    KTable<Windowed<byte[]>, byte[]> both =
        Topics.persons(builder)
            .mapValues(
                person -> Rows.concat(new byte[] {REGISTERED}, person.name().getBytes(UTF_8)))
            .merge(
                Lanes.repartition(
                    sellers, Serdes.ByteArray(), Serdes.ByteArray(), Lanes.INPUT_PARTITIONS))
            .groupByKey(Grouped.with(Serdes.ByteArray(), Serdes.ByteArray()))
            .windowedBy(Windowing.tumbling(SIZE))
            .reduce(Newcomers::combine, Windowing.store("seen", Serdes.ByteArray()))
            .filter((window, seen) -> seen[0] == (REGISTERED | SELLS));
    Windowing.closed(both)
        .map((window, seen) -> KeyValue.pair(window.key(), newcomer(window, seen)))
        .to(output, Topics.resultsUnderInputKey(Newcomer.class));
  }

  private static byte[] combine(byte[] one, byte[] other) {
    byte[] both = (one.length > other.length ? one : other).clone();
    both[0] = (byte) (one[0] | other[0]);
    return both;
  }

  private static Newcomer newcomer(Windowed<byte[]> window, byte[] seen) {
    return new Newcomer(
        Long.parseLong(new String(window.key(), UTF_8)),
        new String(seen, 1, seen.length - 1, UTF_8),
        window.window().start());
  }
}
