package dev.semel.bench.handmade;

import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.nexmark.Event;
import dev.semel.nexmark.Queries;
import dev.semel.nexmark.Results.Activity;
import dev.semel.nexmark.Results.Hottest;
import dev.semel.nexmark.Results.Newcomer;
import dev.semel.window.EventTime;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Each query by its number. Those that are not here gain nothing by hand, and are the examples. */
public final class HandmadeQueries {
  static final EventTime<Event> TIME =
      EventTime.of(Event::dateTime).disorder(Duration.ofSeconds(4));
  static final Duration TEN_SECONDS = Duration.ofSeconds(10);

  /**
   * A bucket's share of a window is one record, so this suits up to a hundred times the usual rate
   * of events.
   */
  private static final List<String> BUCKETS =
      IntStream.range(0, 16).mapToObj(String::valueOf).toList();

  private HandmadeQueries() {}

  public static void add(int query, Pipeline pipeline, String output) {
    switch (query) {
      case 5 -> HottestAuctions.of(pipeline).write(Topic.json(output, Hottest.class));
      case 8 -> Newcomers.of(pipeline).write(Topic.json(output, Newcomer.class));
      case 11 -> BidderSessions.of(pipeline).write(Topic.json(output, Activity.class));
      default -> Queries.add(query, pipeline, output);
    }
  }

  static String bucketOf(long id) {
    return BUCKETS.get(Math.floorMod(id, BUCKETS.size()));
  }
}
