package dev.semel.bench.streams;

import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Results.Activity;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.streams.StreamsBuilder;

/**
 * Query 11. A slice is as long as the gap, so a bidder's bids in it are of one session, and a
 * sender reduces them to one row before the re-key: the bidder, a count, and the first and last
 * time. A collector merges the rows, and carries a session that may go on into the next slice.
 */
@SuppressWarnings("ByteBufferBackingArray") // Rows.extend wraps a whole array.
final class BidderSessions {
  private static final String STORE = "bursts";
  private static final long GAP_MILLIS = 10_000;
  private static final int COLLECTORS = 4;
  private static final Slicing SLICES = new Slicing(GAP_MILLIS, 64, 1);
  private static final int ROW_BYTES = 32;

  private BidderSessions() {}

  static void describe(StreamsBuilder builder, String output) {
    CachedStores.add(builder, STORE, SliceCollector.STORE);
    Topics.bids(builder)
        .process(Sender::new, STORE)
        .repartition(Address.topic(COLLECTORS))
        .process(Collector::new, SliceCollector.STORE)
        .to(output, Topics.results(Activity.class));
  }

  /** Bids of one bidder that are known to be of one session. */
  private record Burst(long bidder, long bids, long first, long last) {
    static final Comparator<Burst> ORDER =
        (a, b) ->
            a.bidder != b.bidder
                ? Long.compare(a.bidder, b.bidder)
                : Long.compare(a.first, b.first);

    static Burst read(ByteBuffer rows) {
      return new Burst(rows.getLong(), rows.getLong(), rows.getLong(), rows.getLong());
    }

    ByteBuffer writeTo(ByteBuffer rows) {
      return rows.putLong(bidder).putLong(bids).putLong(first).putLong(last);
    }

    long end() {
      return last + GAP_MILLIS;
    }

    boolean reaches(Burst later) {
      return bidder == later.bidder && later.first <= end();
    }

    Burst plus(Burst other) {
      return new Burst(
          bidder, bids + other.bids, Math.min(first, other.first), Math.max(last, other.last));
    }
  }

  private static final class Sender extends SliceSender<Bid> {
    Sender() {
      super(STORE, SLICES, 0);
    }

    @Override
    void add(long slice, long timestamp, Bid bid) {
      int page = SLICES.pageOf(bid.bidder());
      byte[] rows = slices.get(slice, page);
      int at = Rows.find(rows, ROW_BYTES, bid.bidder());
      Burst burst = new Burst(bid.bidder(), 1, timestamp, timestamp);
      if (at < 0) {
        slices.put(slice, page, burst.writeTo(Rows.extend(rows, ROW_BYTES)).array());
      } else {
        ByteBuffer next = ByteBuffer.wrap(rows.clone());
        Burst merged = Burst.read(next.position(at)).plus(burst);
        slices.put(slice, page, merged.writeTo(next.position(at)).array());
      }
    }
  }

  private static final class Collector extends SliceCollector<Activity> {
    Collector() {
      super(SLICES, 1, COLLECTORS);
    }

    @Override
    void finish(long slice, int page, ByteBuffer rows) {
      List<Burst> bursts = new ArrayList<>(rows.remaining() / ROW_BYTES);
      while (rows.hasRemaining()) {
        bursts.add(Burst.read(rows));
      }
      bursts.sort(Burst.ORDER);
      List<Burst> open = new ArrayList<>();
      int next = 0;
      while (next < bursts.size()) {
        Burst session = bursts.get(next++);
        while (next < bursts.size() && session.reaches(bursts.get(next))) {
          session = session.plus(bursts.get(next++));
        }
        if (session.end() < SLICES.endExclusive(slice)) {
          Activity result =
              new Activity(session.bidder, session.bids, session.first, session.end());
          emit(session.bidder, result, session.end());
        } else {
          open.add(session);
        }
      }
      if (!open.isEmpty()) {
        ByteBuffer carried = ByteBuffer.allocate(ROW_BYTES * open.size());
        open.forEach(session -> session.writeTo(carried));
        slices.append(slice + 1, page, carried.array());
      }
    }
  }
}
