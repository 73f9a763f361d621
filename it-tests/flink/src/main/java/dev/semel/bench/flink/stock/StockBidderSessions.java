package dev.semel.bench.flink.stock;

import dev.semel.bench.flink.Kafka;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Activity;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/**
 * Nexmark's q11. A session window rewrites its set of windows and moves a timer for each record, so
 * it gets panes in place of bids. A pane is no longer than the gap, so one bidder's bids in it are
 * always of one session. The price is that a session comes out up to two panes later.
 */
public final class StockBidderSessions {
  private static final Duration GAP = Duration.ofSeconds(10);
  private static final long GAP_MS = GAP.toMillis();

  /** A bidder, a number of bids, and the start and end of the session that they make. */
  private static final TypeInformation<Tuple4<Long, Long, Long, Long>> SPAN =
      Types.TUPLE(Types.LONG, Types.LONG, Types.LONG, Types.LONG);

  private StockBidderSessions() {}

  public static void describe(Kafka kafka) {
    DataStream<Tuple4<Long, Long, Long, Long>> panes =
        kafka
            .readInEventTime(Inputs.BIDS.name(), Bid.class)
            .map(bid -> Tuple4.of(bid.bidder(), 1L, bid.dateTime(), bid.dateTime() + GAP_MS), SPAN)
            .keyBy(span -> span.f0, Types.LONG)
            .window(TumblingEventTimeWindows.of(GAP))
            .apply(new Fold<>(StockBidderSessions::merge), SPAN);
    DataStream<Tuple4<Long, Long, Long, Long>> sessions =
        panes
            // Panes close in order, so their first bids are out of order by less than a pane.
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Tuple4<Long, Long, Long, Long>>forBoundedOutOfOrderness(GAP)
                    .withTimestampAssigner((span, paneTime) -> span.f2))
            .keyBy(span -> span.f0, Types.LONG)
            .window(
                EventTimeSessionWindows.<Tuple4<Long, Long, Long, Long>>withDynamicGap(
                    span -> span.f3 - span.f2))
            .reduce(StockBidderSessions::merge);
    kafka.write(
        sessions,
        Activity.class,
        span -> span.f0,
        span -> new Activity(span.f0, span.f1, span.f2, span.f3));
  }

  private static Tuple4<Long, Long, Long, Long> merge(
      Tuple4<Long, Long, Long, Long> one, Tuple4<Long, Long, Long, Long> other) {
    return Tuple4.of(
        one.f0, one.f1 + other.f1, Math.min(one.f2, other.f2), Math.max(one.f3, other.f3));
  }
}
