package dev.semel.bench.handmade;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Hottest;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** q5. A window counts a whole bucket of auctions, and only its leaders go on. */
final class HottestAuctions {
  private static final Duration SLIDE = Duration.ofSeconds(2);

  private HottestAuctions() {}

  static Flow<String, Hottest> of(Pipeline pipeline) {
    return pipeline
        .read(Inputs.BIDS, HandmadeQueries.TIME)
        .map(Bid::auction)
        .keyBy(HandmadeQueries::bucketOf)
        .shuffle(Topic.json("by-bucket", Long.class))
        .window(
            "bids",
            Windows.hopping(HandmadeQueries.TEN_SECONDS, SLIDE),
            Aggregate.<Long, IdTable>of(
                IdTable.serde(1),
                new IdTable(1),
                (counts, auction) -> add(counts, auction, 1),
                HottestAuctions::merge))
        .flatMap(window -> leaders(window.end().toEpochMilli(), window.value()))
        .keyBy(leader -> String.valueOf(leader.windowEnd()))
        .shuffle(Topic.json("by-window", Hottest.class))
        .window(
            "hottest",
            Windows.tumbling(SLIDE),
            Aggregate.allGreatest(Hottest::bids, Json.serde(Hottest.class)))
        .flatMap(Windowed::value);
  }

  private static IdTable add(IdTable counts, long auction, long bids) {
    int row = counts.rowOf(auction);
    counts.set(row, 0, counts.get(row, 0) + bids);
    return counts;
  }

  private static IdTable merge(IdTable counts, IdTable other) {
    other.forEach(row -> add(counts, other.id(row), other.get(row, 0)));
    return counts;
  }

  private static List<Hottest> leaders(long end, IdTable counts) {
    List<Hottest> leaders = new ArrayList<>();
    counts.forEach(
        row -> {
          long bids = counts.get(row, 0);
          if (!leaders.isEmpty() && bids > leaders.get(0).bids()) {
            leaders.clear();
          }
          if (leaders.isEmpty() || bids == leaders.get(0).bids()) {
            leaders.add(new Hottest(end, counts.id(row), bids));
          }
        });
    return leaders;
  }
}
