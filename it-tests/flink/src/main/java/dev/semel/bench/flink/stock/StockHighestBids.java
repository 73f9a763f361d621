package dev.semel.bench.flink.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.bench.flink.Kafka;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Highest;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple5;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.windowing.ProcessAllWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/**
 * Nexmark's q7, without a join. A few salted keys keep their highest bids, and a global window
 * picks among those. A bid on the border of two windows can win in both, so it goes straight to the
 * global window, which is a millisecond longer than its slide.
 */
public final class StockHighestBids {
  private static final Duration SIZE = Duration.ofSeconds(10);
  private static final long SIZE_MS = SIZE.toMillis();
  private static final int SALTS = 8;

  /** Auction, bidder, price, time and extra. Flink copies bytes at once, but a string by char. */
  private static final TypeInformation<Tuple5<Long, Long, Long, Long, byte[]>> BID =
      Types.TUPLE(
          Types.LONG, Types.LONG, Types.LONG, Types.LONG, Types.PRIMITIVE_ARRAY(Types.BYTE));

  private StockHighestBids() {}

  public static void describe(Kafka kafka) {
    DataStream<Tuple5<Long, Long, Long, Long, byte[]>> bids =
        kafka.readInEventTime(Inputs.BIDS.name(), Bid.class).map(StockHighestBids::project, BID);
    DataStream<Tuple5<Long, Long, Long, Long, byte[]>> leaders =
        bids.filter(bid -> !isOnBorder(bid))
            // By time, since auctions and bidders are skewed.
            .keyBy(bid -> Math.floorMod(bid.f3, SALTS), Types.INT)
            .window(TumblingEventTimeWindows.of(SIZE))
            .aggregate(new HighestPrice(), Types.LIST(BID), Types.LIST(BID))
            .flatMap(StockHighestBids::each, BID);
    DataStream<Highest> highest =
        leaders
            .union(bids.filter(StockHighestBids::isOnBorder))
            .windowAll(SlidingEventTimeWindows.of(SIZE.plusMillis(1), SIZE))
            .process(new Winners());
    kafka.write(highest, Highest.class, Highest::auction);
  }

  private static Tuple5<Long, Long, Long, Long, byte[]> project(Bid bid) {
    return Tuple5.of(
        bid.auction(), bid.bidder(), bid.price(), bid.dateTime(), bid.extra().getBytes(UTF_8));
  }

  private static boolean isOnBorder(Tuple5<Long, Long, Long, Long, byte[]> bid) {
    return bid.f3 % SIZE_MS == 0;
  }

  private static <T> void each(List<T> rows, Collector<T> out) {
    rows.forEach(out::collect);
  }

  private static final class HighestPrice extends Greatest<Tuple5<Long, Long, Long, Long, byte[]>> {
    @Override
    long scoreOf(Tuple5<Long, Long, Long, Long, byte[]> bid) {
      return bid.f2;
    }
  }

  private static final class Winners
      extends ProcessAllWindowFunction<
          Tuple5<Long, Long, Long, Long, byte[]>, Highest, TimeWindow> {
    @Override
    public void process(
        Context context,
        Iterable<Tuple5<Long, Long, Long, Long, byte[]>> candidates,
        Collector<Highest> out) {
      long end = context.window().getStart() + SIZE_MS;
      long price = Long.MIN_VALUE;
      for (var bid : candidates) {
        if (bid.f3 < end) {
          price = Math.max(price, bid.f2);
        }
      }
      for (var bid : candidates) {
        if (bid.f2 == price) {
          out.collect(new Highest(end, bid.f0, bid.f1, price, bid.f3, new String(bid.f4, UTF_8)));
        }
      }
    }
  }
}
