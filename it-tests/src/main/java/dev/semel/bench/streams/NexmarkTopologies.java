package dev.semel.bench.streams;

import dev.semel.Json;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Plain;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/** Each query by its number. */
public final class NexmarkTopologies {
  private NexmarkTopologies() {}

  public static Topology topology(int query, String output) {
    if (query != 0) {
      throw new IllegalArgumentException("There is no topology for q" + query + ".");
    }
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(Inputs.BIDS.name(), Consumed.with(Serdes.String(), Json.serde(Bid.class)))
        .mapValues(
            bid -> new Plain(bid.auction(), bid.bidder(), bid.price(), bid.dateTime(), bid.extra()))
        .to(output, Produced.with(Serdes.String(), Json.serde(Plain.class)));
    return builder.build();
  }

  public static Map<String, String> settings(int query) {
    return Map.of();
  }
}
