package dev.semel.bench.streams.stock;

import dev.semel.bench.streams.NexmarkTopologies;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;

/** The topology and the settings of each query. */
public final class StockTopologies {
  private StockTopologies() {}

  /** Returns the topology that writes the results of {@code query} to the topic {@code output}. */
  public static Topology topology(int query, String output) {
    StreamsBuilder builder = new StreamsBuilder();
    switch (query) {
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
    Map<String, String> settings = new HashMap<>(NexmarkTopologies.settings(query));
    if (query != 3) {
      settings.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, Lanes.IDLE_MILLIS);
    }
    if (query == 11) {
      // A session store is scanned.
      settings.put("bench.ordered.stores", "true");
    }
    return settings;
  }
}
