package dev.semel.bench.job;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Table;
import dev.semel.Topic;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.engine.StreamsRocksDb;
import dev.semel.bench.engine.Tuning;
import dev.semel.bench.input.PurchaseChanges;
import dev.semel.bench.input.PurchaseChanges.Keys;
import dev.semel.bench.input.PurchaseChanges.Query;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.TableMeter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/** A join or a group-by of tables that change; see {@link PurchaseChanges}. */
public record TableJob(Query query, Variation variation) implements Job {
  static final Map<String, String> NO_MINI_BATCHES =
      Map.of("table.exec.mini-batch.enabled", "false");

  private static final long SMALL_BUDGET_BYTES = 32L << 20;

  /** How a job differs from the usual one. */
  public enum Variation {
    NONE,
    SKEWED,
    /** Five times the rows, with an eighth of the memory. */
    LARGE,
    /** Semel is not told that the topics of a key join are partitioned alike. */
    SHUFFLED,
    /** The worst case of a foreign key: each is used once. */
    ONCE
  }

  record Purchase(String customer, long cents, String memo) {}

  record Other(String name, String region) {}

  record Joined(String customer, long cents, String memo, String name, String region) {
    static Joined of(Purchase purchase, Other other) {
      return new Joined(purchase.customer, purchase.cents, purchase.memo, other.name, other.region);
    }
  }

  record Total(long purchases, long cents) {
    Total plus(long more, int sign) {
      return new Total(purchases + sign, cents + sign * more);
    }
  }

  @Override
  public String name() {
    return (query + (variation == Variation.NONE ? "" : "_" + variation))
        .toLowerCase(Locale.ROOT)
        .replace('_', '-');
  }

  @Override
  public Meter meter(Length length) {
    Keys keys =
        variation == Variation.SKEWED
            ? Keys.SKEWED
            : variation == Variation.ONCE ? Keys.USED_ONCE : Keys.UNIFORM;
    int rows = length.choose(100_000, 300_000) * (variation == Variation.LARGE ? 5 : 1);
    int part = variation == Variation.ONCE || variation == Variation.LARGE ? 2 : 1;
    return new TableMeter(
        new PurchaseChanges(
            query,
            keys,
            rows,
            length.choose(200_000, 700_000) / part,
            length.choose(600_000, 2_000_000) / part));
  }

  @Override
  public void describe(Pipeline pipeline) {
    Table<String, Purchase> purchases = pipeline.table(Topic.json(INPUT, Purchase.class));
    if (query == Query.GROUP_BY) {
      purchases
          .groupBy(
              "totals",
              Serdes.String(),
              Purchase::customer,
              Aggregate.<Purchase>count().and(Aggregate.sum(Purchase::cents), Total::new))
          .write(Topic.json(OUTPUT, Total.class));
      return;
    }
    Table<String, Other> others = pipeline.table(Topic.json(SECOND_INPUT, Other.class));
    Table<String, Joined> joined =
        query == Query.FOREIGN_KEY
            ? purchases.joinOn("joined", others, Purchase::customer, Joined::of)
            : variation == Variation.SHUFFLED
                ? purchases.join("joined", others, Joined::of)
                : purchases.copartitioned().join("joined", others.copartitioned(), Joined::of);
    joined.write(Topic.json(OUTPUT, Joined.class));
  }

  @Override
  public Topology topology() {
    StreamsBuilder builder = new StreamsBuilder();
    KTable<String, Purchase> purchases = StreamsTables.read(builder, INPUT, Purchase.class);
    if (query == Query.GROUP_BY) {
      purchases
          .groupBy(
              (key, purchase) -> KeyValue.pair(purchase.customer, purchase.cents),
              Grouped.with(Serdes.String(), Serdes.Long()))
          .aggregate(
              () -> new Total(0, 0),
              (key, cents, total) -> total.plus(cents, 1),
              (key, cents, total) -> total.plus(cents, -1),
              Materialized.with(Serdes.String(), Json.serde(Total.class)))
          .toStream()
          .mapValues(total -> total.purchases == 0 ? null : total)
          .to(OUTPUT, Produced.with(Serdes.String(), Json.serde(Total.class)));
    } else {
      KTable<String, Other> others = StreamsTables.read(builder, SECOND_INPUT, Other.class);
      (query == Query.KEY_JOIN
              ? purchases.outerJoin(others, StreamsTables.inner(Joined::of))
              : purchases.leftJoin(others, Purchase::customer, StreamsTables.inner(Joined::of)))
          .toStream()
          .to(OUTPUT, Produced.with(Serdes.String(), Json.serde(Joined.class)));
    }
    return StreamsTables.build(builder);
  }

  @Override
  public Map<String, String> settings() {
    return variation == Variation.LARGE
        ? Map.of(Tuning.STATE_MEMORY, "" + SMALL_BUDGET_BYTES)
        : Map.of();
  }

  @Override
  public Map<String, String> streamsSettings() {
    Map<String, String> settings = new HashMap<>();
    if (variation == Variation.LARGE) {
      settings.put(StreamsRocksDb.SPILLING, "true");
      settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "" + SMALL_BUDGET_BYTES / 8);
    }
    return settings;
  }

  @Override
  public Map<String, String> flinkSettings() {
    Map<String, String> settings = new HashMap<>();
    if (query == Query.KEY_JOIN) {
      // With them it keeps some results whose rows are deleted, and fails the check.
      settings.putAll(NO_MINI_BATCHES);
    }
    if (variation == Variation.LARGE) {
      settings.put("taskmanager.memory.managed.size", SMALL_BUDGET_BYTES + " b");
    }
    return settings;
  }

  @Override
  public List<Engine> engines(Length length) {
    return variation == Variation.NONE
        ? Engine.RIVALS
        : length == Length.QUICK ? List.of() : Job.super.engines(length);
  }

  @Override
  public List<Engine> enginesOnRequest() {
    return Engine.RIVALS;
  }
}
