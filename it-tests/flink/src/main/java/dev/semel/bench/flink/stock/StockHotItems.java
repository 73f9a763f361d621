package dev.semel.bench.flink.stock;

import dev.semel.bench.flink.Kafka;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Hottest;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.functions.windowing.ProcessAllWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/**
 * Nexmark's q5. A sliding window would write each bid to five windows, so bids are counted in panes
 * of one slide, and only the panes go to the sliding window.
 */
public final class StockHotItems {
  private static final Duration SIZE = Duration.ofSeconds(10);
  private static final Duration SLIDE = Duration.ofSeconds(2);

  /** An auction and a number of bids. */
  private static final TypeInformation<Tuple2<Long, Long>> COUNT =
      Types.TUPLE(Types.LONG, Types.LONG);

  private StockHotItems() {}

  public static void describe(Kafka kafka) {
    DataStream<Tuple2<Long, Long>> panes =
        kafka
            .readInEventTime(Inputs.BIDS.name(), Bid.class)
            .map(bid -> Tuple2.of(bid.auction(), 1L), COUNT)
            .keyBy(count -> count.f0, Types.LONG)
            .window(TumblingEventTimeWindows.of(SLIDE))
            .apply(new Fold<>(StockHotItems::sum), COUNT);
    // The panes are already with their auctions' subtasks.
    DataStream<Hottest> hottest =
        DataStreamUtils.reinterpretAsKeyedStream(panes, count -> count.f0, Types.LONG)
            .window(SlidingEventTimeWindows.of(SIZE, SLIDE))
            .apply(new Fold<>(StockHotItems::sum), COUNT)
            // A count has its window's last millisecond as its time, so both windows end together.
            .windowAll(TumblingEventTimeWindows.of(SLIDE))
            .process(new Leaders());
    kafka.write(hottest, Hottest.class, Hottest::windowEnd);
  }

  private static Tuple2<Long, Long> sum(Tuple2<Long, Long> one, Tuple2<Long, Long> other) {
    return Tuple2.of(one.f0, one.f1 + other.f1);
  }

  private static final class Leaders
      extends ProcessAllWindowFunction<Tuple2<Long, Long>, Hottest, TimeWindow> {
    @Override
    public void process(
        Context context, Iterable<Tuple2<Long, Long>> counts, Collector<Hottest> out) {
      long most = 0;
      for (Tuple2<Long, Long> count : counts) {
        most = Math.max(most, count.f1);
      }
      for (Tuple2<Long, Long> count : counts) {
        if (count.f1 == most) {
          out.collect(new Hottest(context.window().getEnd(), count.f0, most));
        }
      }
    }
  }
}
