package dev.semel.nexmark;

import dev.semel.Json;
import dev.semel.Topic;
import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Event.Person;
import dev.semel.window.EventTime;
import java.time.Duration;

/** The topics that the queries read, one for each kind of event. */
public final class Inputs {
  public static final Topic<String, Person> PERSONS = Topic.json("nexmark-persons", Person.class);
  public static final Topic<String, Auction> AUCTIONS =
      Topic.json("nexmark-auctions", Auction.class);
  public static final Topic<String, Bid> BIDS = Topic.json("nexmark-bids", Bid.class);

  /** The table of q13, keyed by the numbers below 10,000. */
  public static final Topic<String, String> SIDE = Topic.json("nexmark-side", String.class);

  static final EventTime<Event> TIME =
      EventTime.of(Event::dateTime).disorder(Duration.ofSeconds(4));

  private Inputs() {}

  /** Returns the name of the topic for an event. */
  public static String topicOf(Event event) {
    return (event instanceof Bid ? BIDS : event instanceof Auction ? AUCTIONS : PERSONS).name();
  }

  /** Returns the value that an event is written as. */
  public static byte[] jsonOf(Event event) {
    return encode(event.getClass(), event);
  }

  private static <E extends Event> byte[] encode(Class<E> type, Event event) {
    return Json.serde(type).serializer().serialize(topicOf(event), type.cast(event));
  }

  /** Returns the key that an event must be written with. */
  public static String keyOf(Event event) {
    return String.valueOf(
        event instanceof Bid bid
            ? bid.auction()
            : event instanceof Auction auction ? auction.id() : ((Person) event).id());
  }
}
