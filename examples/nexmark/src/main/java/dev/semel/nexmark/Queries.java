package dev.semel.nexmark;

import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.Topic;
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
import dev.semel.nexmark.Results.Ranking;
import dev.semel.nexmark.Results.Sale;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Each query by its number. Those whose result is updated write its latest value by key. */
public final class Queries {
  private record Query<R>(Class<R> result, Function<Pipeline, Flow<String, R>> steps) {
    void addTo(Pipeline pipeline, String output) {
      steps.apply(pipeline).write(Topic.json(output, result));
    }
  }

  private static final Map<Integer, Query<?>> ALL = new TreeMap<>();

  static {
    ALL.put(0, new Query<>(Plain.class, Projections::q0));
    ALL.put(1, new Query<>(Converted.class, Projections::q1));
    ALL.put(2, new Query<>(Price.class, Projections::q2));
    ALL.put(3, new Query<>(Offer.class, Joins::q3));
    ALL.put(4, new Query<>(Average.class, Joins::q4));
    ALL.put(5, new Query<>(Hottest.class, InWindows::q5));
    ALL.put(7, new Query<>(Highest.class, InWindows::q7));
    ALL.put(8, new Query<>(Newcomer.class, InWindows::q8));
    ALL.put(9, new Query<>(Sale.class, Joins::q9));
    ALL.put(11, new Query<>(Activity.class, InWindows::q11));
    ALL.put(12, new Query<>(Activity.class, InWindows::q12));
    ALL.put(13, new Query<>(Enriched.class, Projections::q13));
    ALL.put(14, new Query<>(Labelled.class, Projections::q14));
    ALL.put(15, new Query<>(Audience.class, Statistics::q15));
    ALL.put(16, new Query<>(Audience.class, Statistics::q16));
    ALL.put(17, new Query<>(Prices.class, Statistics::q17));
    ALL.put(18, new Query<>(Latest.class, Statistics::q18));
    ALL.put(19, new Query<>(Ranking.class, Statistics::q19));
    ALL.put(20, new Query<>(Sale.class, Joins::q20));
    ALL.put(21, new Query<>(Channelled.class, Projections::q21));
    ALL.put(22, new Query<>(Directories.class, Projections::q22));
  }

  private Queries() {}

  /** Returns the numbers of all queries, in order. */
  public static List<Integer> numbers() {
    return List.copyOf(ALL.keySet());
  }

  /** Adds a query's steps to an empty pipeline. */
  public static Pipeline add(int number, Pipeline pipeline, String output) {
    Query<?> query = ALL.get(number);
    if (query == null) {
      throw new IllegalArgumentException(
          "There is no query " + number + ". Choose from " + numbers() + ".");
    }
    query.addTo(pipeline, output);
    return pipeline;
  }
}
