package dev.semel.bench.streams.stock;

import dev.semel.bench.streams.Topics;
import dev.semel.nexmark.Results.Activity;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.SessionStore;

/**
 * Query 11. A session window scans its store for each record, so a tumbling window comes first. It
 * is as long as the gap, so a bidder's bids in it are of one session, and the session window gets
 * only the first and the last of them.
 */
final class BidderSessions {
  private static final Duration GAP = Duration.ofSeconds(10);

  private BidderSessions() {}

  private record Burst(long bids, long first, long last) {
    static final Burst NONE = new Burst(0, Long.MAX_VALUE, Long.MIN_VALUE);

    static Serde<Burst> serde() {
      return Serdes.serdeFrom(
          (topic, burst) -> burst == null ? null : burst.toBytes(),
          (topic, bytes) -> bytes == null ? null : of(ByteBuffer.wrap(bytes)));
    }

    static Burst of(ByteBuffer bytes) {
      return new Burst(bytes.getLong(), bytes.getLong(), bytes.getLong());
    }

    byte[] toBytes() {
      return ByteBuffer.allocate(3 * Long.BYTES).putLong(bids).putLong(first).putLong(last).array();
    }

    Burst plus(long time) {
      return new Burst(bids + 1, Math.min(first, time), Math.max(last, time));
    }

    /** Returns its ends as bursts of one instant each. The first has all the bids. */
    List<Burst> ends() {
      return first == last
          ? List.of(this)
          : List.of(new Burst(bids, first, first), new Burst(0, last, last));
    }
  }

  static void describe(StreamsBuilder builder, String output) {
    KStream<Long, Long> times =
        Topics.bids(builder).map((auction, bid) -> KeyValue.pair(bid.bidder(), bid.dateTime()));
    KTable<Windowed<Long>, Burst> bursts =
        Lanes.repartition(times, Serdes.Long(), Serdes.Long(), Lanes.INPUT_PARTITIONS)
            .groupByKey(Grouped.with(Serdes.Long(), Serdes.Long()))
            .windowedBy(Windowing.tumbling(GAP))
            .aggregate(
                () -> Burst.NONE,
                (bidder, time, burst) -> burst.plus(time),
                Windowing.store("bursts", Burst.serde()));
    KStream<Windowed<Long>, Burst> ends =
        Windowing.at(
            Windowing.closed(bursts).flatMapValues(Burst::ends), (window, end) -> end.first());

    // The bursts of one tumbling window come in any order, hence the grace.
    KTable<Windowed<Windowed<Long>>, Long> sessions =
        InPlace.groupAcrossWindows(ends, Serdes.Long())
            .windowedBy(SessionWindows.ofInactivityGapAndGrace(GAP, GAP))
            .aggregate(
                () -> 0L,
                (bidder, end, bids) -> bids + end.bids(),
                (bidder, some, others) -> some + others,
                Materialized.<Windowed<Long>, Long, SessionStore<Bytes, byte[]>>as("sessions")
                    .withValueSerde(Serdes.Long())
                    .withRetention(Windowing.RETENTION));

    Windowing.closed(sessions)
        .map((session, bids) -> result(session.key().key(), bids, session.window()))
        .to(output, Topics.results(Activity.class));
  }

  private static KeyValue<String, Activity> result(long bidder, long bids, Window session) {
    return KeyValue.pair(
        Long.toString(bidder),
        new Activity(bidder, bids, session.start(), session.end() + GAP.toMillis()));
  }
}
