package dev.semel.bench.streams;

import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Results.Highest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.StreamsBuilder;

/**
 * Query 7. In place of a join, a sender keeps only the bids that can still win: those at its own
 * maximum, and those at the very end of the window. Most bids therefore write nothing. A row is a
 * price, an auction, a bidder, a time and the extra text.
 */
final class HighestBids {
  private static final String STORE = "candidates";
  private static final Slicing WINDOWS = new Slicing(10_000, 2, 1);
  private static final Slicing SENT = new Slicing(WINDOWS.millis(), 1, 1);
  private static final int AT_MAXIMUM = 0;
  private static final int AT_END = 1;

  private HighestBids() {}

  static void describe(StreamsBuilder builder, String output) {
    CachedStores.add(builder, STORE, SliceCollector.STORE);
    Topics.bids(builder)
        .process(Sender::new, STORE)
        .repartition(Address.topic(1))
        .process(Collector::new, SliceCollector.STORE)
        .to(output, Topics.results(Highest.class));
  }

  private static final class Sender extends SliceSender<Bid> {
    Sender() {
      super(STORE, WINDOWS, 0);
    }

    @Override
    void add(long slice, long timestamp, Bid bid) {
      byte[] leaders = slices.get(slice, AT_MAXIMUM);
      long maximum = leaders.length == 0 ? Long.MIN_VALUE : ByteBuffer.wrap(leaders).getLong();
      if (bid.price() > maximum) {
        slices.put(slice, AT_MAXIMUM, Rows.of(bid));
      } else if (bid.price() == maximum) {
        slices.append(slice, AT_MAXIMUM, Rows.of(bid));
      }
      if (timestamp == WINDOWS.start(slice) && slices.isOpen(slice - 1)) {
        slices.append(slice - 1, AT_END, Rows.of(bid));
      }
    }

    @Override
    void sendSlice(long slice) {
      send(slice, 0, Rows.concat(slices.get(slice, AT_MAXIMUM), slices.get(slice, AT_END)));
    }
  }

  private static final class Collector extends SliceCollector<Highest> {
    Collector() {
      super(SENT, 1, 1);
    }

    @Override
    void finish(long slice, int page, ByteBuffer rows) {
      long end = SENT.endExclusive(slice);
      List<Highest> bids = new ArrayList<>();
      while (rows.hasRemaining()) {
        long price = rows.getLong();
        bids.add(
            new Highest(
                end, rows.getLong(), rows.getLong(), price, rows.getLong(), Rows.readText(rows)));
      }
      bids.stream()
          .filter(bid -> bid.dateTime() < end)
          .mapToLong(Highest::price)
          .max()
          .ifPresent(
              maximum ->
                  bids.stream()
                      .filter(bid -> bid.price() == maximum)
                      .forEach(bid -> emit(bid.auction(), bid, end)));
    }
  }
}
