package dev.semel.bench.streams;

import dev.semel.nexmark.Results.Converted;
import dev.semel.nexmark.Results.Plain;
import dev.semel.nexmark.Results.Price;
import java.math.BigDecimal;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;

/** The topology and the settings of each Nexmark query. */
public final class NexmarkTopologies {
  private static final BigDecimal EUROS_PER_DOLLAR = new BigDecimal("0.908");

  private NexmarkTopologies() {}

  /** Returns the topology that writes the results of {@code query} to the topic {@code output}. */
  public static Topology topology(int query, String output) {
    StreamsBuilder builder = new StreamsBuilder();
    switch (query) {
      case 0 -> passThrough(builder, output);
      case 1 -> convert(builder, output);
      case 2 -> select(builder, output);
      case 3 -> LocalOffers.describe(builder, output);
      case 5 -> HottestAuctions.describe(builder, output);
      case 7 -> HighestBids.describe(builder, output);
      case 8 -> Newcomers.describe(builder, output);
      case 11 -> BidderSessions.describe(builder, output);
      default -> throw new IllegalArgumentException("There is no topology for q" + query + ".");
    }
    return builder.build();
  }

  /** Returns the settings that {@code query} has in place of the common ones. */
  public static Map<String, String> settings(int query) {
    if (query <= 2) {
      return Map.of();
    }
    return Map.of(
        // A fetch for only an empty repartition topic holds up the next fetch of the input.
        StreamsConfig.consumerPrefix(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG),
        "10",
        // Writes go straight to RocksDB. After a crash, the changelog then rebuilds the store.
        StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
        "false");
  }

  private static void passThrough(StreamsBuilder builder, String output) {
    Topics.bids(builder)
        .mapValues(
            bid -> new Plain(bid.auction(), bid.bidder(), bid.price(), bid.dateTime(), bid.extra()))
        .to(output, Topics.resultsUnderInputKey(Plain.class));
  }

  private static void convert(StreamsBuilder builder, String output) {
    Topics.bids(builder)
        .mapValues(
            bid ->
                new Converted(
                    bid.auction(),
                    bid.bidder(),
                    BigDecimal.valueOf(bid.price()).multiply(EUROS_PER_DOLLAR),
                    bid.dateTime(),
                    bid.extra()))
        .to(output, Topics.resultsUnderInputKey(Converted.class));
  }

  private static void select(StreamsBuilder builder, String output) {
    Topics.bids(builder)
        .filter((auction, bid) -> bid.auction() % 123 == 0)
        .mapValues(bid -> new Price(bid.auction(), bid.price()))
        .to(output, Topics.resultsUnderInputKey(Price.class));
  }
}
