package dev.semel.bench.flink;

import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Activity;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Nexmark's q11. Bids become partial sessions before the shuffle, which removes the skew, and those
 * are merged in cached state. Flink's own session windows would go to RocksDB several times for
 * each.
 *
 * <p>A bidder's sessions are an array, in order of time, with three numbers for each.
 */
final class BidderSessions {
  private static final long GAP_MS = 10_000;

  private static final int START = 0;
  private static final int END = 1;
  private static final int BIDS = 2;
  private static final int WIDTH = 3;

  private BidderSessions() {}

  static void describe(Kafka kafka) {
    DataStream<Tuple2<Long, long[]>> partial =
        kafka
            .readInEventTime(Inputs.BIDS.name(), Bid.class)
            .transform(
                "gather", Types.TUPLE(Types.LONG, Types.PRIMITIVE_ARRAY(Types.LONG)), new Gather());
    DataStream<Activity> sessions =
        partial
            .keyBy(bidder -> bidder.f0, Types.LONG)
            .transform("merge", TypeInformation.of(Activity.class), new Merge());
    kafka.write(sessions, Activity.class, Activity::bidder);
  }

  /** Adds a session, merged with all that it overlaps or touches. May change the array in place. */
  static long[] with(long[] sessions, long start, long end, long bids) {
    int from = 0;
    while (from < sessions.length && sessions[from + END] < start) {
      from += WIDTH;
    }
    int to = from;
    while (to < sessions.length && sessions[to + START] <= end) {
      start = Math.min(start, sessions[to + START]);
      end = Math.max(end, sessions[to + END]);
      bids += sessions[to + BIDS];
      to += WIDTH;
    }
    long[] merged = sessions;
    if (to - from != WIDTH) {
      merged = Arrays.copyOf(sessions, sessions.length - (to - from) + WIDTH);
      System.arraycopy(sessions, to, merged, from + WIDTH, sessions.length - to);
    }
    merged[from + START] = start;
    merged[from + END] = end;
    merged[from + BIDS] = bids;
    return merged;
  }

  private static final class Partial {
    long[] sessions = {};
  }

  private static final class Gather extends Combiner<Bid, Long, Partial, Tuple2<Long, long[]>> {
    @Override
    Long groupOf(Bid bid) {
      return bid.bidder();
    }

    @Override
    Partial empty() {
      return new Partial();
    }

    @Override
    void add(Partial partial, Bid bid) {
      partial.sessions = with(partial.sessions, bid.dateTime(), bid.dateTime() + GAP_MS, 1);
    }

    @Override
    void emit(Long bidder, Partial partial) {
      output.collect(new StreamRecord<>(Tuple2.of(bidder, partial.sessions)));
    }
  }

  /** A bidder has a timer at or before the end of the first open session. */
  private static final class Merge extends CachingOperator<Long, Tuple2<Long, long[]>, Activity>
      implements Triggerable<Long, VoidNamespace> {
    @SuppressWarnings("NullAway.Init") // Flink calls open first.
    private transient InternalTimerService<VoidNamespace> timers;

    @Override
    public void open() throws Exception {
      super.open();
      timers = getInternalTimerService("ends", VoidNamespaceSerializer.INSTANCE, this);
    }

    @Override
    public void processElement(StreamRecord<Tuple2<Long, long[]>> element) throws IOException {
      Entry open = edit(element.getValue().f0);
      long earlierEnd = open.numbers.length == 0 ? Long.MAX_VALUE : open.numbers[END];
      long[] added = element.getValue().f1;
      for (int at = 0; at < added.length; at += WIDTH) {
        open.numbers = with(open.numbers, added[at + START], added[at + END], added[at + BIDS]);
      }
      if (open.numbers[END] < earlierEnd) {
        timers.registerEventTimeTimer(VoidNamespace.INSTANCE, open.numbers[END]);
      }
    }

    @Override
    public void onEventTime(InternalTimer<Long, VoidNamespace> timer) throws IOException {
      Entry open = edit(timer.getKey());
      long[] sessions = open.numbers;
      int at = 0;
      while (at < sessions.length && sessions[at + END] <= timers.currentWatermark()) {
        long end = sessions[at + END];
        var closed = new Activity(timer.getKey(), sessions[at + BIDS], sessions[at + START], end);
        output.collect(new StreamRecord<>(closed, end));
        at += WIDTH;
      }
      open.numbers = Arrays.copyOfRange(sessions, at, sessions.length);
      if (open.numbers.length > 0) {
        timers.registerEventTimeTimer(VoidNamespace.INSTANCE, open.numbers[END]);
      }
    }

    @Override
    public void onProcessingTime(InternalTimer<Long, VoidNamespace> timer) {}
  }
}
