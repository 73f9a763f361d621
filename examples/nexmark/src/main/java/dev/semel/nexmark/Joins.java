package dev.semel.nexmark;

import static java.util.Objects.requireNonNull;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Results.Average;
import dev.semel.nexmark.Results.Offer;
import dev.semel.nexmark.Results.Sale;
import dev.semel.state.State;
import dev.semel.window.Join;
import java.util.Comparator;
import java.util.Set;

/** The queries that join auctions to their sellers or their bids. */
final class Joins {
  private static final Set<String> WEST = Set.of("OR", "ID", "CA");

  /** The higher price wins, then the earlier bid; the rest only makes the order total. */
  static final Comparator<Bid> WINNING =
      Comparator.comparingLong(Bid::price)
          .thenComparing(
              Comparator.comparingLong(Bid::dateTime).thenComparingLong(Bid::bidder).reversed());

  /** By how much an auction's best price has risen, and 1 if it had none before. */
  record Rise(long category, long cents, long auctions) {}

  /** As much of a person as q3 has to keep. */
  record Seller(String name, String city, String state) {}

  private Joins() {}

  static Flow<String, Offer> q3(Pipeline pipeline) {
    var auctions =
        pipeline
            .read(Inputs.AUCTIONS)
            .filter(auction -> auction.category() == 10)
            .keyBy(auction -> String.valueOf(auction.seller()))
            .map(Auction::id)
            .shuffle(Topic.json("by-seller", Long.class));
    var sellers =
        pipeline
            .read(Inputs.PERSONS)
            .filter(person -> WEST.contains(person.state()))
            .map(person -> new Seller(person.name(), person.city(), person.state()))
            .withSerde(Json.serde(Seller.class));
    return auctions.join(
        sellers,
        Join.first("offers"),
        (auction, seller) -> new Offer(seller.name(), seller.city(), seller.state(), auction));
  }

  static Flow<String, Sale> q20(Pipeline pipeline) {
    var auctions = pipeline.read(Inputs.AUCTIONS).filter(auction -> auction.category() == 10);
    return pipeline
        .read(Inputs.BIDS)
        .join(auctions, Join.ever("sales"), (bid, auction) -> new Sale(auction, bid));
  }

  /** A bid from before its auction meets none. */
  private static Flow<String, Sale> validBids(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS, Inputs.TIME)
        .join(
            pipeline.read(Inputs.AUCTIONS, Inputs.TIME),
            Join.asOf("auctions"),
            (bid, auction) -> new Sale(auction, bid))
        .filter(sale -> sale.bid().dateTime() <= sale.auction().expires());
  }

  static Flow<String, Sale> q9(Pipeline pipeline) {
    return validBids(pipeline)
        .aggregate(
            "winner",
            Aggregate.top(1, Comparator.comparing(Sale::bid, WINNING), Json.serde(Sale.class)))
        .latestPerKey()
        .map(best -> best.get(0));
  }

  static Flow<String, Average> q4(Pipeline pipeline) {
    return validBids(pipeline)
        .mapWithState(
            State.json("best", Long.class, 0L),
            (sale, best) -> {
              Rise rise =
                  new Rise(
                      sale.auction().category(),
                      Math.max(0, sale.bid().price() - best.get()),
                      best.isSet() ? 0 : 1);
              best.set(best.get() + rise.cents());
              return rise;
            })
        .filter(rise -> rise.cents() > 0)
        .keyBy(rise -> String.valueOf(rise.category()))
        .shuffle(Topic.json("by-category", Rise.class))
        .aggregate(
            "average",
            Aggregate.sum(Rise::cents)
                .and(Aggregate.sum(Rise::auctions), (cents, auctions) -> (double) cents / auctions))
        .latestPerKey()
        .messages()
        .map(
            average -> new Average(Long.parseLong(requireNonNull(average.key())), average.value()));
  }
}
