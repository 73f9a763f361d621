package dev.semel.nexmark;

import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Results.Channelled;
import dev.semel.nexmark.Results.Converted;
import dev.semel.nexmark.Results.Directories;
import dev.semel.nexmark.Results.Enriched;
import dev.semel.nexmark.Results.Labelled;
import dev.semel.nexmark.Results.Plain;
import dev.semel.nexmark.Results.Price;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The queries that look at one bid at a time. */
final class Projections {
  private static final BigDecimal RATE = new BigDecimal("0.908");
  private static final List<String> KNOWN_CHANNELS =
      List.of("apple", "google", "facebook", "baidu");
  private static final Pattern CHANNEL_ID = Pattern.compile("[?&]channel_id=([^&]*)");

  private Projections() {}

  static Flow<String, Plain> q0(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS)
        .map(
            bid ->
                new Plain(bid.auction(), bid.bidder(), bid.price(), bid.dateTime(), bid.extra()));
  }

  static Flow<String, Converted> q1(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS)
        .map(
            bid ->
                new Converted(
                    bid.auction(),
                    bid.bidder(),
                    BigDecimal.valueOf(bid.price()).multiply(RATE),
                    bid.dateTime(),
                    bid.extra()));
  }

  static Flow<String, Price> q2(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS)
        .filter(bid -> bid.auction() % 123 == 0)
        .map(bid -> new Price(bid.auction(), bid.price()));
  }

  static Flow<String, Enriched> q13(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS)
        .lookup(
            Inputs.SIDE,
            bid -> String.valueOf(bid.auction() % 10_000),
            (bid, value) ->
                new Enriched(bid.auction(), bid.bidder(), bid.price(), bid.dateTime(), value));
  }

  static Flow<String, Labelled> q14(Pipeline pipeline) {
    return q1(pipeline)
        .filter(
            bid ->
                bid.price().compareTo(BigDecimal.valueOf(1_000_000)) > 0
                    && bid.price().compareTo(BigDecimal.valueOf(50_000_000)) < 0)
        .map(
            bid ->
                new Labelled(
                    bid.auction(),
                    bid.bidder(),
                    bid.price(),
                    timeOfDay(bid.dateTime()),
                    bid.dateTime(),
                    bid.extra(),
                    bid.extra().chars().filter(c -> c == 'c').count()));
  }

  private static String timeOfDay(long millis) {
    int hour = Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC).getHour();
    return hour >= 8 && hour <= 18
        ? "dayTime"
        : hour >= 20 || hour <= 6 ? "nightTime" : "otherTime";
  }

  static Flow<String, Channelled> q21(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS)
        .flatMap(
            bid ->
                channelId(bid)
                    .map(
                        id ->
                            new Channelled(
                                bid.auction(), bid.bidder(), bid.price(), bid.channel(), id))
                    .stream()
                    .toList());
  }

  private static Optional<String> channelId(Bid bid) {
    int known = KNOWN_CHANNELS.indexOf(bid.channel().toLowerCase(Locale.ROOT));
    return known >= 0
        ? Optional.of(String.valueOf(known))
        : CHANNEL_ID.matcher(bid.url()).results().map(match -> match.group(1)).findFirst();
  }

  static Flow<String, Directories> q22(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS)
        .map(
            bid -> {
              String[] parts = bid.url().split("/", 7);
              return new Directories(
                  bid.auction(),
                  bid.bidder(),
                  bid.price(),
                  bid.channel(),
                  parts[3],
                  parts[4],
                  parts[5]);
            });
  }
}
