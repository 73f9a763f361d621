package dev.semel.nexmark;

/**
 * Something that happens in the auction house. Times are in milliseconds since 1970, and {@code
 * extra} is padding.
 */
public sealed interface Event {
  long dateTime();

  /** Someone registers. Keyed by id. */
  record Person(
      long id,
      String name,
      String emailAddress,
      String creditCard,
      String city,
      String state,
      long dateTime,
      String extra)
      implements Event {}

  /** An item goes on sale. Keyed by id. */
  record Auction(
      long id,
      String itemName,
      String description,
      long initialBid,
      long reserve,
      long dateTime,
      long expires,
      long seller,
      long category,
      String extra)
      implements Event {}

  /** Someone bids. Keyed by auction. */
  record Bid(
      long auction,
      long bidder,
      long price,
      String channel,
      String url,
      long dateTime,
      String extra)
      implements Event {}
}
