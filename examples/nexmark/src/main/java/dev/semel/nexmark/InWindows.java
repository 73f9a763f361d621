package dev.semel.nexmark;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Results.Activity;
import dev.semel.nexmark.Results.Highest;
import dev.semel.nexmark.Results.Hottest;
import dev.semel.nexmark.Results.Newcomer;
import dev.semel.state.State;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/** The queries that group by time. */
final class InWindows {
  private static final Duration TEN_SECONDS = Duration.ofSeconds(10);
  private static final Duration TWO_SECONDS = Duration.ofSeconds(2);

  /**
   * A window's best bids, and those of its first millisecond, which may also equal the best of the
   * window before.
   */
  record Candidates(List<Bid> best, List<Bid> opening) {}

  record Best(long windowEnd, long price) {}

  /** That a person has registered, if there is a name, or has opened an auction. */
  record Sighting(long person, @Nullable String name, boolean sells) {
    Sighting plus(Sighting other) {
      return new Sighting(other.person, name == null ? other.name : name, sells || other.sells);
    }
  }

  private InWindows() {}

  static Flow<String, Hottest> q5(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS, Inputs.TIME)
        .window("bids", Windows.hopping(TEN_SECONDS, TWO_SECONDS), Aggregate.count())
        .map(
            window ->
                new Hottest(
                    window.end().toEpochMilli(), Long.parseLong(window.key()), window.value()))
        .keyBy(count -> String.valueOf(count.windowEnd()))
        .shuffle(Topic.json("by-window", Hottest.class))
        .window(
            "hottest",
            Windows.tumbling(TWO_SECONDS),
            Aggregate.allGreatest(Hottest::bids, Json.serde(Hottest.class)))
        .flatMap(Windowed::value);
  }

  static Flow<String, Highest> q7(Pipeline pipeline) {
    Serde<Bid> bids = Json.serde(Bid.class);
    Aggregate<Bid, List<Bid>> opening =
        Aggregate.<Bid>allGreatest(bid -> 0, bids)
            .filter(bid -> bid.dateTime() % TEN_SECONDS.toMillis() == 0);
    return pipeline
        .read(Inputs.BIDS, Inputs.TIME)
        .keyBy(bid -> "all")
        .shuffle(Topic.json("together", Bid.class), 1)
        .window(
            "candidates",
            Windows.tumbling(TEN_SECONDS),
            Aggregate.allGreatest(Bid::price, bids).and(opening, Candidates::new))
        .mapWithState(
            State.json("last", Best.class, new Best(0, 0)),
            (window, last) -> {
              Best before = last.get();
              long end = window.end().toEpochMilli();
              List<Bid> best = window.value().best();
              last.set(new Best(end, best.get(0).price()));
              return Stream.concat(
                      window.value().opening().stream()
                          .filter(bid -> before.equals(new Best(bid.dateTime(), bid.price())))
                          .map(bid -> highest(bid.dateTime(), bid)),
                      best.stream().map(bid -> highest(end, bid)))
                  .toList();
            })
        .flatMap(rows -> rows)
        .keyBy(row -> String.valueOf(row.auction()));
  }

  private static Highest highest(long windowEnd, Bid bid) {
    return new Highest(
        windowEnd, bid.auction(), bid.bidder(), bid.price(), bid.dateTime(), bid.extra());
  }

  static Flow<String, Newcomer> q8(Pipeline pipeline) {
    var registered =
        pipeline
            .read(Inputs.PERSONS, Inputs.TIME)
            .map(person -> new Sighting(person.id(), person.name(), false));
    var selling =
        pipeline
            .read(Inputs.AUCTIONS, Inputs.TIME)
            .map(auction -> new Sighting(auction.seller(), null, true));
    return registered
        .merge(selling)
        .keyBy(sighting -> String.valueOf(sighting.person()))
        .shuffle(Topic.json("by-person", Sighting.class))
        .window(
            "seen",
            Windows.tumbling(TEN_SECONDS),
            Aggregate.of(
                Json.serde(Sighting.class),
                new Sighting(0, null, false),
                Sighting::plus,
                Sighting::plus))
        .flatMap(
            window -> {
              Sighting seen = window.value();
              String name = seen.name();
              return name != null && seen.sells()
                  ? List.of(new Newcomer(seen.person(), name, window.start().toEpochMilli()))
                  : List.of();
            });
  }

  private static Flow<String, Long> bidders(Flow<String, Bid> bids) {
    return bids.map(Bid::bidder)
        .keyBy(String::valueOf)
        .shuffle(Topic.json("by-bidder", Long.class));
  }

  static Flow<String, Activity> q11(Pipeline pipeline) {
    return bidders(pipeline.read(Inputs.BIDS, Inputs.TIME))
        .window("sessions", Windows.sessions(TEN_SECONDS), Aggregate.count())
        .map(
            session ->
                new Activity(
                    Long.parseLong(session.key()),
                    session.value(),
                    session.start().toEpochMilli(),
                    session.end().toEpochMilli()));
  }

  /**
   * A bid may come before the timer of the window that has just ended, so counts are by the
   * window's end.
   */
  static Flow<String, Activity> q12(Pipeline pipeline) {
    var counts = State.map("counts", Serdes.Long(), Serdes.Long());
    long size = TEN_SECONDS.toMillis();
    return bidders(pipeline.read(Inputs.BIDS))
        .processWithTimers(
            "windows",
            (bid, context) -> {
              long end = context.nowMillis() / size * size + size;
              context
                  .state(counts)
                  .put(end, requireNonNullElse(context.state(counts).get(end), 0L) + 1);
              context.setClockTimer(end);
            },
            (timer, context) -> {
              long end = timer.millis();
              context.emit(
                  new Activity(
                      Long.parseLong(timer.key()),
                      requireNonNull(context.state(counts).get(end)),
                      end - size,
                      end));
              context.state(counts).remove(end);
            },
            counts);
  }
}
