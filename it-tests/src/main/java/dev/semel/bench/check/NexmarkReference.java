package dev.semel.bench.check;

import dev.semel.bench.input.NexmarkInput;
import dev.semel.bench.job.Job;
import dev.semel.nexmark.Event;
import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Event.Person;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What the timed queries must write, worked out in plain loops, as text that is built by hand. */
public final class NexmarkReference {
  private static final long SIZE = 10_000;
  private static final long SLIDE = 2_000;

  private final NexmarkInput input;
  private final ExpectedRows rows;

  private NexmarkReference(NexmarkInput input) {
    this.input = input;
    this.rows = new ExpectedRows(input.records());
  }

  public static ExpectedRows of(int query, NexmarkInput input) {
    NexmarkReference reference = new NexmarkReference(input);
    switch (query) {
      case 0, 1, 2 -> reference.project(query);
      case 3 -> reference.offers();
      case 5 -> reference.hottest();
      case 7 -> reference.highest();
      case 8 -> reference.newcomers();
      case 11 -> reference.sessions();
      default -> throw new IllegalArgumentException("There is no reference for q" + query + ".");
    }
    return reference.rows;
  }

  private void project(int query) {
    for (int index = 0; index < input.records(); index++) {
      Bid bid = (Bid) input.event(index);
      if (query < 2) {
        long thousandths = 908 * bid.price();
        String price =
            query == 0
                ? String.valueOf(bid.price())
                : thousandths / 1_000
                    + "."
                    + String.valueOf(1_000 + thousandths % 1_000).substring(1);
        rows.add(index, bid.auction(), "{" + fields(bid, price) + "}");
      } else if (bid.auction() % 123 == 0) {
        rows.add(
            index,
            bid.auction(),
            "{\"auction\":" + bid.auction() + ",\"price\":" + bid.price() + "}");
      }
    }
  }

  private static String fields(Bid bid, String price) {
    return "\"auction\":"
        + bid.auction()
        + ",\"bidder\":"
        + bid.bidder()
        + ",\"price\":"
        + price
        + ",\"dateTime\":"
        + bid.dateTime()
        + ",\"extra\":\""
        + bid.extra()
        + "\"";
  }

  private void offers() {
    Map<Long, String> sellers = new HashMap<>();
    Map<Long, List<Long>> early = new HashMap<>();
    long lastPerson = 0;
    for (int index = 0; index < input.records(); index++) {
      Event event = input.event(index);
      if (event instanceof Person person) {
        lastPerson = person.id();
        List<Long> waiting = Objects.requireNonNullElse(early.remove(person.id()), List.of());
        if (List.of("OR", "ID", "CA").contains(person.state())) {
          String start =
              "{\"name\":\""
                  + person.name()
                  + "\",\"city\":\""
                  + person.city()
                  + "\",\"state\":\""
                  + person.state()
                  + "\",\"auction\":";
          sellers.put(person.id(), start);
          for (long auction : waiting) {
            rows.add(index, person.id(), start + auction + "}");
          }
        }
      } else if (event instanceof Auction auction && auction.category() == 10) {
        if (auction.seller() > lastPerson) {
          early.computeIfAbsent(auction.seller(), seller -> new ArrayList<>()).add(auction.id());
        } else if (sellers.containsKey(auction.seller())) {
          rows.add(index, auction.seller(), sellers.get(auction.seller()) + auction.id() + "}");
        }
      }
    }
  }

  /** Returns the events from one time to just before another. */
  private Stream<Event> between(long from, long toExclusive) {
    return IntStream.range(input.indexAt(from), input.indexAt(toExclusive)).mapToObj(input::event);
  }

  /** Returns the ends of the windows that the input goes beyond. */
  private long[] ends(long step) {
    return LongStream.iterate(
            Job.FIRST_MILLIS + step, end -> input.indexAt(end) < input.records(), end -> end + step)
        .toArray();
  }

  private void hottest() {
    Deque<Map<Long, Long>> slides = new ArrayDeque<>();
    for (long end : ends(SLIDE)) {
      slides.addLast(
          between(end - SLIDE, end)
              .collect(Collectors.groupingBy(bid -> ((Bid) bid).auction(), Collectors.counting())));
      if (slides.size() > SIZE / SLIDE) {
        slides.removeFirst();
      }
      Map<Long, Long> counts = new HashMap<>();
      slides.forEach(
          slide -> slide.forEach((auction, bids) -> counts.merge(auction, bids, Long::sum)));
      long most = Collections.max(counts.values());
      counts.forEach(
          (auction, bids) -> {
            if (bids == most) {
              rows.add(
                  input.indexAt(end),
                  end,
                  "{\"windowEnd\":" + end + ",\"auction\":" + auction + ",\"bids\":" + bids + "}");
            }
          });
    }
  }

  private void highest() {
    for (long end : ends(SIZE)) {
      List<Bid> bids = between(end - SIZE, end + 1).map(Bid.class::cast).toList();
      long highest =
          bids.stream()
              .filter(bid -> bid.dateTime() < end)
              .mapToLong(Bid::price)
              .max()
              .orElseThrow();
      for (Bid bid : bids) {
        if (bid.price() == highest) {
          rows.add(
              input.indexAt(end),
              bid.auction(),
              "{\"windowEnd\":" + end + "," + fields(bid, String.valueOf(highest)) + "}");
        }
      }
    }
  }

  private void newcomers() {
    for (long end : ends(SIZE)) {
      List<Event> events = between(end - SIZE, end).toList();
      Set<Long> sellers =
          events.stream()
              .filter(Auction.class::isInstance)
              .map(auction -> ((Auction) auction).seller())
              .collect(Collectors.toSet());
      for (Event event : events) {
        if (event instanceof Person person && sellers.contains(person.id())) {
          rows.add(
              input.indexAt(end),
              person.id(),
              "{\"id\":"
                  + person.id()
                  + ",\"name\":\""
                  + person.name()
                  + "\",\"windowStart\":"
                  + (end - SIZE)
                  + "}");
        }
      }
    }
  }

  private record Session(long bids, long first, long last) {}

  private void sessions() {
    // In the order of their last bids, and so of their ends.
    Map<Long, Session> open = new LinkedHashMap<>();
    for (int index = 0; index < input.records(); index++) {
      Bid bid = (Bid) input.event(index);
      for (var oldest = open.entrySet().iterator(); oldest.hasNext(); oldest.remove()) {
        Map.Entry<Long, Session> entry = oldest.next();
        Session session = entry.getValue();
        if (session.last + SIZE >= bid.dateTime()) {
          break;
        }
        rows.add(
            index,
            entry.getKey(),
            "{\"bidder\":"
                + entry.getKey()
                + ",\"bids\":"
                + session.bids
                + ",\"start\":"
                + session.first
                + ",\"end\":"
                + (session.last + SIZE)
                + "}");
      }
      Session before = open.remove(bid.bidder());
      open.put(
          bid.bidder(),
          before == null
              ? new Session(1, bid.dateTime(), bid.dateTime())
              : new Session(before.bids + 1, before.first, bid.dateTime()));
    }
  }
}
