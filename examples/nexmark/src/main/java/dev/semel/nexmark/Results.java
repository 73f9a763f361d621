package dev.semel.nexmark;

import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import java.math.BigDecimal;
import java.util.List;

/** What the queries write. Times are in milliseconds since 1970. */
public final class Results {
  /** q0: a bid. */
  public record Plain(long auction, long bidder, long price, long dateTime, String extra) {}

  /** q1: a bid with its price in euros. */
  public record Converted(
      long auction, long bidder, BigDecimal price, long dateTime, String extra) {}

  /** q2: a bid on one of a few auctions. */
  public record Price(long auction, long price) {}

  /** q3: an auction, and who sells it. */
  public record Offer(String name, String city, String state, long auction) {}

  /** q4: the mean of a category's winning prices. */
  public record Average(long category, double price) {}

  /** q5: an auction that has the most bids of a window. */
  public record Hottest(long windowEnd, long auction, long bids) {}

  /** q7: a bid at its window's highest price. */
  public record Highest(
      long windowEnd, long auction, long bidder, long price, long dateTime, String extra) {}

  /** q8: someone who has registered and opened an auction in one window. */
  public record Newcomer(long id, String name, long windowStart) {}

  /** q9 and q20: an auction with a bid for it. */
  public record Sale(Auction auction, Bid bid) {}

  /** q11 and q12: one bidder's bids in a session or a window. */
  public record Activity(long bidder, long bids, long start, long end) {}

  /** q13: a bid with its row of the side table. */
  public record Enriched(long auction, long bidder, long price, long dateTime, String value) {}

  /** q14: a high bid, with its time of day. */
  public record Labelled(
      long auction,
      long bidder,
      BigDecimal price,
      String timeOfDay,
      long dateTime,
      String extra,
      long letterC) {}

  /** q15 and q16: each count is in all, and then by band of price. */
  public record Audience(
      String key, String latestMinute, List<Long> bids, List<Long> bidders, List<Long> auctions) {}

  /** q17: an auction's day. The bids are in all, and then by band of price. */
  public record Prices(
      long auction, String day, List<Long> bids, long min, long max, double average, long sum) {}

  /** q18: a bidder's last bid for an auction. */
  public record Latest(Bid bid) {}

  /** One of the bids of a {@link Ranking}. The best has the rank 1. */
  public record Ranked(int rank, Bid bid) {}

  /** q19: an auction's ten best bids. */
  public record Ranking(List<Ranked> bids) {}

  /** q21: a bid with the id of its channel. */
  public record Channelled(
      long auction, long bidder, long price, String channel, String channelId) {}

  /** q22: a bid with the start of its URL's path. */
  public record Directories(
      long auction,
      long bidder,
      long price,
      String channel,
      String dir1,
      String dir2,
      String dir3) {}

  private Results() {}
}
