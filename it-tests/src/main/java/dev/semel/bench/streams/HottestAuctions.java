package dev.semel.bench.streams;

import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Results.Hottest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.StreamsBuilder;

/**
 * Query 5. A bid is counted once, in its slice. Since an auction's bids share a partition, a sender
 * has whole counts for each window, and only its leaders cross the repartition topic. A row is an
 * auction and a count.
 */
@SuppressWarnings("ByteBufferBackingArray") // Rows.extend wraps a whole array.
final class HottestAuctions {
  private static final String STORE = "counts";
  private static final Slicing COUNTS = new Slicing(2_000, 8, 5);
  private static final Slicing LEADERS = new Slicing(COUNTS.millis(), 1, 1);
  private static final int ROW_BYTES = 16;
  private static final int COUNT_AT = 8;

  private HottestAuctions() {}

  static void describe(StreamsBuilder builder, String output) {
    CachedStores.add(builder, STORE, SliceCollector.STORE);
    Topics.bids(builder)
        .process(Sender::new, STORE)
        .repartition(Address.topic(1))
        .process(Collector::new, SliceCollector.STORE)
        .to(output, Topics.results(Hottest.class));
  }

  /** The auctions that tie for the most bids so far. */
  private static final class Leaders {
    final List<Long> auctions = new ArrayList<>();
    long bids;

    void offer(long auction, long count) {
      if (count > bids) {
        bids = count;
        auctions.clear();
      }
      if (count == bids) {
        auctions.add(auction);
      }
    }
  }

  private static final class Sender extends SliceSender<Bid> {
    Sender() {
      super(STORE, COUNTS, 0);
    }

    @Override
    void add(long slice, long timestamp, Bid bid) {
      int page = COUNTS.pageOf(bid.auction());
      byte[] rows = slices.get(slice, page);
      int at = Rows.find(rows, ROW_BYTES, bid.auction());
      ByteBuffer next;
      if (at < 0) {
        next = Rows.extend(rows, ROW_BYTES).putLong(bid.auction()).putLong(1);
      } else {
        next = ByteBuffer.wrap(rows.clone());
        next.putLong(at + COUNT_AT, next.getLong(at + COUNT_AT) + 1);
      }
      slices.put(slice, page, next.array());
    }

    @Override
    void sendSlice(long last) {
      Leaders leaders = new Leaders();
      Map<Long, Long> counts = new HashMap<>();
      for (int page = 0; page < COUNTS.pages(); page++) {
        for (long slice = last - COUNTS.span() + 1; slice <= last; slice++) {
          ByteBuffer rows = ByteBuffer.wrap(slices.get(slice, page));
          while (rows.hasRemaining()) {
            counts.merge(rows.getLong(), rows.getLong(), Long::sum);
          }
        }
        counts.forEach(leaders::offer);
        counts.clear();
      }
      ByteBuffer rows = ByteBuffer.allocate(ROW_BYTES * leaders.auctions.size());
      leaders.auctions.forEach(auction -> rows.putLong(auction).putLong(leaders.bids));
      send(last, 0, rows.array());
    }
  }

  private static final class Collector extends SliceCollector<Hottest> {
    Collector() {
      super(LEADERS, 1, 1);
    }

    @Override
    void finish(long slice, int page, ByteBuffer rows) {
      Leaders leaders = new Leaders();
      while (rows.hasRemaining()) {
        leaders.offer(rows.getLong(), rows.getLong());
      }
      long end = LEADERS.endExclusive(slice);
      for (long auction : leaders.auctions) {
        emit(end, new Hottest(end, auction, leaders.bids), end);
      }
    }
  }
}
