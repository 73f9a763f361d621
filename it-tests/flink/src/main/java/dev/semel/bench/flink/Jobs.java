package dev.semel.bench.flink;

import dev.semel.bench.flink.stock.StockBidderSessions;
import dev.semel.bench.flink.stock.StockHighestBids;
import dev.semel.bench.flink.stock.StockHotItems;
import dev.semel.bench.flink.stock.StockLocalOffers;
import dev.semel.bench.flink.stock.StockNewSellers;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Converted;
import dev.semel.nexmark.Results.Plain;
import dev.semel.nexmark.Results.Price;
import java.math.BigDecimal;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The jobs by name. Those without state are here, each a single chain from source to sink. */
public final class Jobs {
  private static final BigDecimal EXCHANGE_RATE = new BigDecimal("0.908");

  private Jobs() {}

  /** Adds the job of this name to the environment of {@code kafka}. */
  public static void describe(String name, Kafka kafka) {
    switch (name.startsWith("latency")
        ? "ledger"
        : name.replaceFirst("-(skewed|large|shuffled|once)$", "")) {
      case "q0" -> passThrough(kafka);
      case "q1" -> convert(kafka);
      case "q2" -> select(kafka);
      case "q3" -> StockLocalOffers.describe(kafka);
      case "q5" -> StockHotItems.describe(kafka);
      case "q7" -> StockHighestBids.describe(kafka);
      case "q8" -> StockNewSellers.describe(kafka);
      case "q11" -> StockBidderSessions.describe(kafka);
      case "q3-handmade" -> LocalOffers.describe(kafka);
      case "q5-handmade" -> HotItems.describe(kafka);
      case "q7-handmade" -> HighestBids.describe(kafka);
      case "q8-handmade" -> NewSellers.describe(kafka);
      case "q11-handmade" -> BidderSessions.describe(kafka);
      case "ledger" -> Ledger.describe(kafka);
      case "group-by" -> new SqlJobs(kafka).groupBy();
      case "key-join" -> new SqlJobs(kafka).join("k");
      case "foreign-key" -> new SqlJobs(kafka).join("customer");
      case "tpch-q3" -> new SqlJobs(kafka).tpch();
      default -> throw new IllegalArgumentException("Flink has no job named " + name + ".");
    }
  }

  private static void passThrough(Kafka kafka) {
    kafka.write(
        bids(kafka),
        Plain.class,
        Bid::auction,
        bid -> new Plain(bid.auction(), bid.bidder(), bid.price(), bid.dateTime(), bid.extra()));
  }

  private static void convert(Kafka kafka) {
    kafka.write(
        bids(kafka),
        Converted.class,
        Bid::auction,
        bid ->
            new Converted(
                bid.auction(),
                bid.bidder(),
                BigDecimal.valueOf(bid.price()).multiply(EXCHANGE_RATE),
                bid.dateTime(),
                bid.extra()));
  }

  private static void select(Kafka kafka) {
    kafka.write(
        bids(kafka).filter(bid -> bid.auction() % 123 == 0),
        Price.class,
        Bid::auction,
        bid -> new Price(bid.auction(), bid.price()));
  }

  private static DataStream<Bid> bids(Kafka kafka) {
    return kafka.read(Inputs.BIDS.name(), Bid.class);
  }
}
