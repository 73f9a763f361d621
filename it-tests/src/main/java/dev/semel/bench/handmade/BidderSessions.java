package dev.semel.bench.handmade;

import dev.semel.Aggregate;
import dev.semel.Context;
import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Activity;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import dev.semel.window.Windows;
import org.apache.kafka.common.serialization.Serde;

/**
 * q11. A bidder's bids in one window as long as the gap are in one session. So a window sums up a
 * whole bucket of bidders, and is then joined to the sessions that the one before left open.
 */
final class BidderSessions {
  private static final long GAP = HandmadeQueries.TEN_SECONDS.toMillis();
  private static final int BIDS = 0;
  private static final int FIRST = 1;
  private static final int LAST = 2;
  private static final Serde<IdTable> SESSIONS = IdTable.serde(3);
  private static final State<ValueState<IdTable>> OPEN =
      State.value("open", SESSIONS, new IdTable(3));

  record Sighting(long bidder, long millis) {}

  private BidderSessions() {}

  static Flow<String, Activity> of(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS, HandmadeQueries.TIME)
        .map(bid -> new Sighting(bid.bidder(), bid.dateTime()))
        .keyBy(bid -> HandmadeQueries.bucketOf(bid.bidder()))
        .shuffle(Topic.json("by-bucket", Sighting.class))
        .window(
            "slices",
            Windows.tumbling(HandmadeQueries.TEN_SECONDS),
            Aggregate.<Sighting, IdTable>of(
                SESSIONS,
                new IdTable(3),
                (slice, bid) -> add(slice, bid.bidder(), 1, bid.millis(), bid.millis()),
                BidderSessions::merge))
        .<Activity>processWithTimers(
            "silence",
            (window, context) -> {
              context.cancelEventTimer(window.eventTimeMillis());
              context.setEventTimer(window.eventTimeMillis() + GAP);
              advance(merge(new IdTable(3), window.value().value()), context);
            },
            (timer, context) -> advance(new IdTable(3), context),
            OPEN)
        .keyBy(session -> String.valueOf(session.bidder()));
  }

  /** Each open session either goes on in the next slice, or has ended. */
  private static void advance(IdTable slice, Context<String, Activity> context) {
    IdTable open = context.state(OPEN).get();
    open.forEach(
        row -> {
          long bidder = open.id(row);
          long end = open.get(row, LAST) + GAP;
          if (slice.has(bidder) && slice.get(slice.rowOf(bidder), FIRST) <= end) {
            addRow(slice, open, row);
          } else {
            context.emit(new Activity(bidder, open.get(row, BIDS), open.get(row, FIRST), end));
          }
        });
    if (slice.isEmpty()) {
      context.state(OPEN).clear();
    } else {
      context.state(OPEN).set(slice);
    }
  }

  private static IdTable merge(IdTable sessions, IdTable other) {
    other.forEach(row -> addRow(sessions, other, row));
    return sessions;
  }

  private static void addRow(IdTable sessions, IdTable other, int row) {
    add(sessions, other.id(row), other.get(row, BIDS), other.get(row, FIRST), other.get(row, LAST));
  }

  private static IdTable add(IdTable sessions, long bidder, long bids, long first, long last) {
    int row = sessions.rowOf(bidder);
    long before = sessions.get(row, BIDS);
    sessions.set(row, BIDS, before + bids);
    sessions.set(row, FIRST, before == 0 ? first : Math.min(first, sessions.get(row, FIRST)));
    sessions.set(row, LAST, before == 0 ? last : Math.max(last, sessions.get(row, LAST)));
    return sessions;
  }
}
