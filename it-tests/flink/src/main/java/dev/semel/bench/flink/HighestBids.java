package dev.semel.bench.flink;

import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Highest;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/**
 * Nexmark's q7, without a join. Only the bids that can still win are shuffled and stored: the
 * highest that a subtask has seen of a window, and those at the very end of one.
 */
final class HighestBids {
  private static final long SIZE_MS = 10_000;

  private HighestBids() {}

  static void describe(Kafka kafka) {
    DataStream<Highest> highest =
        kafka
            .readInEventTime(Inputs.BIDS.name(), Bid.class)
            .transform("shortlist", TypeInformation.of(Highest.class), new Shortlisting())
            .keyBy(Highest::windowEnd, Types.LONG)
            .process(new Winners());
    kafka.write(highest, Highest.class, Highest::auction);
  }

  private static final class Shortlist {
    final List<Bid> highest = new ArrayList<>();

    /** These may also tie with the maximum of the window before. */
    final List<Bid> atStart = new ArrayList<>();

    long price = Long.MIN_VALUE;
  }

  private static final class Shortlisting extends Combiner<Bid, Long, Shortlist, Highest> {
    @Override
    Long groupOf(Bid bid) {
      return bid.dateTime() - Math.floorMod(bid.dateTime(), SIZE_MS);
    }

    @Override
    Shortlist empty() {
      return new Shortlist();
    }

    @Override
    void add(Shortlist shortlist, Bid bid) {
      if (bid.price() > shortlist.price) {
        shortlist.price = bid.price();
        shortlist.highest.clear();
      }
      if (bid.price() == shortlist.price) {
        shortlist.highest.add(bid);
      }
      if (bid.dateTime() % SIZE_MS == 0) {
        shortlist.atStart.add(bid);
      }
    }

    @Override
    void emit(Long start, Shortlist shortlist) {
      shortlist.highest.forEach(bid -> propose(start + SIZE_MS, bid));
      shortlist.atStart.forEach(bid -> propose(start, bid));
    }

    private void propose(long windowEnd, Bid bid) {
      output.collect(
          new StreamRecord<>(
              new Highest(
                  windowEnd,
                  bid.auction(),
                  bid.bidder(),
                  bid.price(),
                  bid.dateTime(),
                  bid.extra())));
    }
  }

  /** Not one of Flink's windows, which would close a millisecond before the inclusive end. */
  private static final class Winners extends KeyedProcessFunction<Long, Highest, Highest> {
    @SuppressWarnings("NullAway.Init") // Flink calls open first.
    private transient ListState<Highest> candidates;

    @Override
    public void open(OpenContext context) {
      candidates =
          getRuntimeContext().getListState(new ListStateDescriptor<>("candidates", Highest.class));
    }

    @Override
    public void processElement(Highest candidate, Context context, Collector<Highest> out)
        throws Exception {
      candidates.add(candidate);
      context.timerService().registerEventTimeTimer(candidate.windowEnd());
    }

    @Override
    public void onTimer(long windowEnd, OnTimerContext context, Collector<Highest> out)
        throws Exception {
      Iterable<Highest> all = candidates.get();
      long price = Long.MIN_VALUE;
      for (Highest candidate : all) {
        if (candidate.dateTime() < windowEnd) {
          price = Math.max(price, candidate.price());
        }
      }
      for (Highest candidate : all) {
        if (candidate.price() == price) {
          out.collect(candidate);
        }
      }
      candidates.clear();
    }
  }
}
