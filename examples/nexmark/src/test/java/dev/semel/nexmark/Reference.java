package dev.semel.nexmark;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Event.Person;
import dev.semel.nexmark.Results.Activity;
import dev.semel.nexmark.Results.Audience;
import dev.semel.nexmark.Results.Average;
import dev.semel.nexmark.Results.Channelled;
import dev.semel.nexmark.Results.Converted;
import dev.semel.nexmark.Results.Directories;
import dev.semel.nexmark.Results.Enriched;
import dev.semel.nexmark.Results.Highest;
import dev.semel.nexmark.Results.Hottest;
import dev.semel.nexmark.Results.Labelled;
import dev.semel.nexmark.Results.Latest;
import dev.semel.nexmark.Results.Newcomer;
import dev.semel.nexmark.Results.Offer;
import dev.semel.nexmark.Results.Plain;
import dev.semel.nexmark.Results.Price;
import dev.semel.nexmark.Results.Prices;
import dev.semel.nexmark.Results.Ranked;
import dev.semel.nexmark.Results.Ranking;
import dev.semel.nexmark.Results.Sale;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Each query's rows by its definition, over all events at once. Of an updated result, the last. */
final class Reference {
  private static final DateTimeFormatter DAY =
      DateTimeFormatter.ofPattern("uuuu-MM-dd").withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter MINUTE =
      DateTimeFormatter.ofPattern("HH:mm").withZone(ZoneOffset.UTC);
  private static final Comparator<Bid> BEST_FIRST =
      Comparator.comparing((Bid bid) -> -bid.price())
          .thenComparing(Bid::dateTime)
          .thenComparing(Bid::bidder);

  private final Sample sample;

  Reference(Sample sample) {
    this.sample = sample;
  }

  List<?> rows(int query) {
    Stream<Bid> bids = sample.bids.stream();
    Stream<?> rows =
        switch (query) {
          case 0 ->
              bids.map(b -> new Plain(b.auction(), b.bidder(), b.price(), b.dateTime(), b.extra()));
          case 1 ->
              bids.map(
                  b -> new Converted(b.auction(), b.bidder(), euros(b), b.dateTime(), b.extra()));
          case 2 ->
              bids.filter(b -> b.auction() % 123 == 0).map(b -> new Price(b.auction(), b.price()));
          case 3 -> sample.auctions.stream().filter(a -> a.category() == 10).flatMap(this::offers);
          case 4 ->
              winners()
                  .collect(
                      groupingBy(
                          sale -> sale.auction().category(),
                          Collectors.averagingLong(sale -> sale.bid().price())))
                  .entrySet()
                  .stream()
                  .map(e -> new Average(e.getKey(), e.getValue()));
          case 5 -> ends(2_000).flatMap(this::hottest);
          case 7 -> ends(10_000).flatMap(this::highest);
          case 8 ->
              sample.persons.stream()
                  .filter(this::sellsAtOnce)
                  .map(p -> new Newcomer(p.id(), p.name(), p.dateTime() / 10_000 * 10_000));
          case 9 -> winners();
          case 11 -> groups(Bid::bidder).flatMap(Reference::sessions);
          case 13 ->
              bids.filter(b -> b.auction() % 2 == 0)
                  .map(
                      b ->
                          new Enriched(
                              b.auction(),
                              b.bidder(),
                              b.price(),
                              b.dateTime(),
                              "row " + b.auction() % 10_000));
          case 14 ->
              bids.filter(
                      b -> 908 * b.price() > 1_000_000_000L && 908 * b.price() < 50_000_000_000L)
                  .map(Reference::labelled);
          case 15 -> groups(Reference::day).map(group -> audience(day(group.get(0)), group));
          case 16 ->
              groups(b -> b.channel() + day(b))
                  .map(group -> audience(group.get(0).channel() + " " + day(group.get(0)), group));
          case 17 -> groups(b -> b.auction() + day(b)).map(Reference::prices);
          case 18 ->
              groups(b -> List.of(b.bidder(), b.auction()))
                  .map(
                      group ->
                          new Latest(
                              Collections.max(
                                  group,
                                  Comparator.comparing(Bid::dateTime).thenComparing(Bid::price))));
          case 19 -> groups(Bid::auction).map(Reference::ranking);
          case 20 ->
              sample.auctions.stream()
                  .filter(a -> a.category() == 10)
                  .flatMap(a -> bidsFor(a).map(b -> new Sale(a, b)));
          case 21 ->
              bids.filter(b -> channelId(b) != null)
                  .map(
                      b ->
                          new Channelled(
                              b.auction(), b.bidder(), b.price(), b.channel(), channelId(b)));
          case 22 -> bids.map(Reference::directories);
          default -> throw new IllegalArgumentException("q" + query);
        };
    return rows.toList();
  }

  private static BigDecimal euros(Bid bid) {
    return BigDecimal.valueOf(908 * bid.price(), 3);
  }

  private static String day(Bid bid) {
    return DAY.format(Instant.ofEpochMilli(bid.dateTime()));
  }

  private static String minute(Bid bid) {
    return MINUTE.format(Instant.ofEpochMilli(bid.dateTime()));
  }

  private Stream<List<Bid>> groups(Function<Bid, Object> key) {
    return sample.bids.stream().collect(groupingBy(key)).values().stream();
  }

  private Stream<Bid> bidsFor(Auction auction) {
    return sample.bids.stream().filter(bid -> bid.auction() == auction.id());
  }

  private Stream<Bid> bidsFrom(long first, long last) {
    return sample.bids.stream().filter(bid -> bid.dateTime() >= first && bid.dateTime() <= last);
  }

  private Stream<Offer> offers(Auction auction) {
    return sample.persons.stream()
        .filter(p -> p.id() == auction.seller() && p.state().matches("OR|ID|CA"))
        .map(p -> new Offer(p.name(), p.city(), p.state(), auction.id()));
  }

  private Stream<Sale> winners() {
    return sample.auctions.stream()
        .flatMap(
            a ->
                bidsFor(a)
                    .filter(b -> a.dateTime() <= b.dateTime() && b.dateTime() <= a.expires())
                    .min(BEST_FIRST)
                    .stream()
                    .map(b -> new Sale(a, b)));
  }

  /** The ends of all windows of 10 s that have a bid. */
  private Stream<Long> ends(long step) {
    return sample.bids.stream()
        .flatMap(
            b ->
                LongStream.rangeClosed(1, 10_000 / step)
                    .mapToObj(n -> (b.dateTime() / step + n) * step))
        .distinct();
  }

  private Stream<Hottest> hottest(long end) {
    Map<Long, Long> counts =
        bidsFrom(end - 10_000, end - 1).collect(groupingBy(Bid::auction, counting()));
    long most = Collections.max(counts.values());
    return counts.keySet().stream()
        .filter(id -> counts.get(id) == most)
        .map(id -> new Hottest(end, id, most));
  }

  private Stream<Highest> highest(long end) {
    long most = bidsFrom(end - 10_000, end - 1).mapToLong(Bid::price).max().orElseThrow();
    return bidsFrom(end - 10_000, end)
        .filter(b -> b.price() == most)
        .map(b -> new Highest(end, b.auction(), b.bidder(), most, b.dateTime(), b.extra()));
  }

  private boolean sellsAtOnce(Person person) {
    return sample.auctions.stream()
        .anyMatch(
            a -> a.seller() == person.id() && a.dateTime() / 10_000 == person.dateTime() / 10_000);
  }

  private static Stream<Activity> sessions(List<Bid> bids) {
    List<Activity> sessions = new ArrayList<>();
    for (int first = 0, next = 1; first < bids.size(); next++) {
      long end = bids.get(next - 1).dateTime() + 10_000;
      if (next == bids.size() || bids.get(next).dateTime() > end) {
        sessions.add(
            new Activity(bids.get(0).bidder(), next - first, bids.get(first).dateTime(), end));
        first = next;
      }
    }
    return sessions.stream();
  }

  private static Labelled labelled(Bid bid) {
    String label =
        switch (minute(bid).substring(0, 2)) {
          case "07", "19" -> "otherTime";
          case "20", "21", "22", "23", "00", "01", "02", "03", "04", "05", "06" -> "nightTime";
          default -> "dayTime";
        };
    return new Labelled(
        bid.auction(),
        bid.bidder(),
        euros(bid),
        label,
        bid.dateTime(),
        bid.extra(),
        bid.extra().replaceAll("[^c]", "").length());
  }

  private static List<Long> byBand(List<Bid> bids, Function<Stream<Bid>, Long> count) {
    long[][] bands = {
      {0, Long.MAX_VALUE}, {0, 10_000}, {10_000, 1_000_000}, {1_000_000, Long.MAX_VALUE}
    };
    return Stream.of(bands)
        .map(
            band ->
                count.apply(bids.stream().filter(b -> b.price() >= band[0] && b.price() < band[1])))
        .toList();
  }

  private static Audience audience(String key, List<Bid> bids) {
    return new Audience(
        key,
        minute(bids.get(bids.size() - 1)),
        byBand(bids, Stream::count),
        byBand(bids, band -> band.map(Bid::bidder).distinct().count()),
        byBand(bids, band -> band.map(Bid::auction).distinct().count()));
  }

  private static Prices prices(List<Bid> bids) {
    var all = bids.stream().mapToLong(Bid::price).summaryStatistics();
    return new Prices(
        bids.get(0).auction(),
        day(bids.get(0)),
        byBand(bids, Stream::count),
        all.getMin(),
        all.getMax(),
        all.getAverage(),
        all.getSum());
  }

  private static Ranking ranking(List<Bid> bids) {
    List<Bid> best = bids.stream().sorted(BEST_FIRST).limit(10).toList();
    return new Ranking(best.stream().map(bid -> new Ranked(best.indexOf(bid) + 1, bid)).toList());
  }

  private static String channelId(Bid bid) {
    String[] parts = bid.url().split("&channel_id=", -1);
    return Map.of("Apple", "0", "Google", "1", "Facebook", "2", "Baidu", "3")
        .getOrDefault(bid.channel(), parts.length > 1 ? parts[1] : null);
  }

  private static Directories directories(Bid bid) {
    String[] path = URI.create(bid.url()).getPath().split("/", -1);
    return new Directories(
        bid.auction(), bid.bidder(), bid.price(), bid.channel(), path[1], path[2], path[3]);
  }
}
