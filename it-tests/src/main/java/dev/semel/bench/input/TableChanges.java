package dev.semel.bench.input;

import java.util.Map;

/**
 * The upserts of a job on tables: a load, which also warms the engine up, and then those that are
 * timed.
 */
public interface TableChanges {
  Feed feed();

  /** Returns how many of the feed's records are the load. */
  int loaded();

  /** Returns the job's output table after so many records, by plain loops. */
  Map<String, String> resultAfter(int records);
}
