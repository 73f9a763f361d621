package dev.semel.bench.streams.stock;

import dev.semel.bench.streams.NexmarkTopologies;
import java.util.Map;
import org.apache.kafka.streams.Topology;

/** Each query by its number. */
public final class StockTopologies {
  private StockTopologies() {}

  public static Topology topology(int query, String output) {
    return NexmarkTopologies.topology(query, output);
  }

  public static Map<String, String> settings(int query) {
    return NexmarkTopologies.settings(query);
  }
}
