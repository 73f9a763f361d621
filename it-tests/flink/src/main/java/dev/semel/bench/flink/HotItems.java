package dev.semel.bench.flink;

import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Hottest;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/**
 * Nexmark's q5. A bid is counted once, in its slice of 2 s and before the shuffle. Each bucket of
 * auctions sums its slices as a window closes, and only its leaders go on to the final maximum.
 */
final class HotItems {
  private static final Duration SIZE = Duration.ofSeconds(10);
  private static final Duration SLIDE = Duration.ofSeconds(2);
  private static final long SLIDE_MS = SLIDE.toMillis();

  private HotItems() {}

  static void describe(Kafka kafka) {
    DataStream<Tuple2<Integer, long[]>> slices =
        kafka
            .readInEventTime(Inputs.BIDS.name(), Bid.class)
            .transform(
                "count", Types.TUPLE(Types.INT, Types.PRIMITIVE_ARRAY(Types.LONG)), new Count());
    DataStream<Hottest> hottest =
        slices
            .keyBy(slice -> slice.f0, Types.INT)
            .window(SlidingEventTimeWindows.of(SIZE, SLIDE))
            .process(new BucketLeaders())
            .keyBy(Hottest::windowEnd, Types.LONG)
            .window(TumblingEventTimeWindows.of(SLIDE))
            .process(new Leaders());
    kafka.write(hottest, Hottest.class, Hottest::windowEnd);
  }

  private static final class Counter {
    long bids;
  }

  private static void count(Map<Long, Counter> counts, long auction, long bids) {
    counts.computeIfAbsent(auction, unused -> new Counter()).bids += bids;
  }

  /** Emits a bucket, and its auctions and their counts in turn. */
  private static final class Count
      extends Combiner<Bid, Cell, Map<Long, Counter>, Tuple2<Integer, long[]>> {
    @Override
    Cell groupOf(Bid bid) {
      return Cell.of(bid.dateTime(), SLIDE_MS, bid.auction());
    }

    @Override
    Map<Long, Counter> empty() {
      return new HashMap<>();
    }

    @Override
    void add(Map<Long, Counter> counts, Bid bid) {
      count(counts, bid.auction(), 1);
    }

    @Override
    void emit(Cell cell, Map<Long, Counter> counts) {
      long[] pairs = new long[2 * counts.size()];
      int next = 0;
      for (Map.Entry<Long, Counter> count : counts.entrySet()) {
        pairs[next++] = count.getKey();
        pairs[next++] = count.getValue().bids;
      }
      output.collect(new StreamRecord<>(Tuple2.of(cell.bucket(), pairs), cell.start()));
    }
  }

  private static final class BucketLeaders
      extends ProcessWindowFunction<Tuple2<Integer, long[]>, Hottest, Integer, TimeWindow> {
    @Override
    public void process(
        Integer bucket,
        Context context,
        Iterable<Tuple2<Integer, long[]>> slices,
        Collector<Hottest> out) {
      Map<Long, Counter> counts = new HashMap<>();
      for (Tuple2<Integer, long[]> slice : slices) {
        for (int at = 0; at < slice.f1.length; at += 2) {
          count(counts, slice.f1[at], slice.f1[at + 1]);
        }
      }
      long most = 0;
      for (Counter counter : counts.values()) {
        most = Math.max(most, counter.bids);
      }
      for (Map.Entry<Long, Counter> count : counts.entrySet()) {
        if (count.getValue().bids == most) {
          out.collect(new Hottest(context.window().getEnd(), count.getKey(), most));
        }
      }
    }
  }

  private static final class Leaders
      extends ProcessWindowFunction<Hottest, Hottest, Long, TimeWindow> {
    @Override
    public void process(
        Long windowEnd, Context context, Iterable<Hottest> candidates, Collector<Hottest> out) {
      long most = 0;
      for (Hottest candidate : candidates) {
        most = Math.max(most, candidate.bids());
      }
      for (Hottest candidate : candidates) {
        if (candidate.bids() == most) {
          out.collect(candidate);
        }
      }
    }
  }
}
