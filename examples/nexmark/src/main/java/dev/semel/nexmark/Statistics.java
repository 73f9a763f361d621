package dev.semel.nexmark;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Results.Audience;
import dev.semel.nexmark.Results.Latest;
import dev.semel.nexmark.Results.Prices;
import dev.semel.nexmark.Results.Ranked;
import dev.semel.nexmark.Results.Ranking;
import dev.semel.state.MapState;
import dev.semel.state.State;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;

/** The queries whose results are updated for as long as bids come. */
final class Statistics {
  private static final int COUNTS = 4;
  private static final List<Long> NONE = Collections.nCopies(COUNTS, 0L);

  /** {@code prices} are the least, the greatest and the sum. */
  private record Totals(List<Long> bids, List<Long> prices) {
    Prices of(String[] auctionAndDay) {
      long sum = prices.get(2);
      return new Prices(
          Long.parseLong(auctionAndDay[0]),
          auctionAndDay[1],
          bids,
          prices.get(0),
          prices.get(1),
          (double) sum / bids.get(0),
          sum);
    }
  }

  private Statistics() {}

  private static int bandOf(Bid bid) {
    return bid.price() < 10_000 ? 1 : bid.price() < 1_000_000 ? 2 : 3;
  }

  private static String dayOf(Bid bid) {
    return LocalDate.ofInstant(Instant.ofEpochMilli(bid.dateTime()), ZoneOffset.UTC).toString();
  }

  private static Flow<String, Bid> bidsBy(Pipeline pipeline, Function<Bid, String> key) {
    return pipeline.read(Inputs.BIDS).keyBy(key).shuffle(Topic.json("grouped", Bid.class));
  }

  static Flow<String, Audience> q15(Pipeline pipeline) {
    return audience(bidsBy(pipeline, Statistics::dayOf));
  }

  static Flow<String, Audience> q16(Pipeline pipeline) {
    return audience(bidsBy(pipeline, bid -> bid.channel() + " " + dayOf(bid)));
  }

  /**
   * A day has too many ids for distinctCount, so each is an entry of a map, with a bit for each
   * count that has it.
   */
  private static Flow<String, Audience> audience(Flow<String, Bid> bids) {
    var totals = State.json("totals", Audience.class, new Audience("", "", NONE, NONE, NONE));
    var bidders = State.map("bidders", Serdes.Long(), Serdes.Integer());
    var auctions = State.map("auctions", Serdes.Long(), Serdes.Integer());
    return bids.<Audience>process(
            (message, context) -> {
              Bid bid = message.value();
              int counts = 1 | (1 << bandOf(bid));
              Audience before = context.state(totals).get();
              String minute =
                  LocalTime.ofInstant(Instant.ofEpochMilli(bid.dateTime()), ZoneOffset.UTC)
                      .truncatedTo(ChronoUnit.MINUTES)
                      .toString();
              Audience after =
                  new Audience(
                      requireNonNull(message.key()),
                      minute.compareTo(before.latestMinute()) > 0 ? minute : before.latestMinute(),
                      plus(before.bids(), counts),
                      plus(before.bidders(), firstIn(context.state(bidders), bid.bidder(), counts)),
                      plus(
                          before.auctions(),
                          firstIn(context.state(auctions), bid.auction(), counts)));
              context.state(totals).set(after);
              context.emit(after);
            },
            totals,
            bidders,
            auctions)
        .latestPerKey();
  }

  /** Returns those of the counts that did not have the id. */
  private static int firstIn(MapState<Long, Integer> seen, long id, int counts) {
    int before = requireNonNullElse(seen.get(id), 0);
    if ((counts & ~before) != 0) {
      seen.put(id, before | counts);
    }
    return counts & ~before;
  }

  private static List<Long> plus(List<Long> before, int counts) {
    return counts == 0
        ? before
        : IntStream.range(0, COUNTS).mapToObj(i -> before.get(i) + ((counts >> i) & 1)).toList();
  }

  private static Aggregate<Bid, Long> countOfBand(int band) {
    return Aggregate.<Bid>count().filter(bid -> bandOf(bid) == band);
  }

  static Flow<String, Prices> q17(Pipeline pipeline) {
    var counts =
        countOfBand(1)
            .and(countOfBand(2), List::of)
            .and(
                countOfBand(3),
                (two, third) ->
                    List.of(two.get(0) + two.get(1) + third, two.get(0), two.get(1), third));
    var range =
        Aggregate.min(Bid::price)
            .and(Aggregate.max(Bid::price), List::of)
            .and(Aggregate.sum(Bid::price), (two, sum) -> List.of(two.get(0), two.get(1), sum));
    return bidsBy(pipeline, bid -> bid.auction() + " " + dayOf(bid))
        .aggregate("prices", counts.and(range, Totals::new))
        .latestPerKey()
        .messages()
        .map(total -> total.value().of(requireNonNull(total.key()).split(" ", -1)));
  }

  static Flow<String, Latest> q18(Pipeline pipeline) {
    return bidsBy(pipeline, bid -> bid.bidder() + " " + bid.auction())
        .aggregate(
            "latest",
            Aggregate.top(
                1,
                Comparator.comparingLong(Bid::dateTime).thenComparingLong(Bid::price),
                Json.serde(Bid.class)))
        .latestPerKey()
        .map(latest -> new Latest(latest.get(0)));
  }

  static Flow<String, Ranking> q19(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS)
        .aggregate("top", Aggregate.top(10, Joins.WINNING, Json.serde(Bid.class)))
        .latestPerKey()
        .map(
            top ->
                new Ranking(
                    IntStream.range(0, top.size())
                        .mapToObj(i -> new Ranked(i + 1, top.get(i)))
                        .toList()));
  }
}
