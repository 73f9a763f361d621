package dev.semel.nexmark;

import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Event.Person;
import java.util.List;

/** Some events, by kind. */
final class Sample {
  final List<Event> events;
  final List<Person> persons;
  final List<Auction> auctions;
  final List<Bid> bids;

  Sample(List<Event> events) {
    this.events = events;
    this.persons = only(Person.class);
    this.auctions = only(Auction.class);
    this.bids = only(Bid.class);
  }

  private <T> List<T> only(Class<T> kind) {
    return events.stream().filter(kind::isInstance).map(kind::cast).toList();
  }
}
