package dev.semel.examples;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * Follows the tables of customers and purchases, and keeps each purchase's details and each
 * region's revenue.
 */
public final class Shop implements PipelineProvider {
  record Customer(@Nullable String name, @Nullable String region) {}

  record Purchase(@Nullable String customer, long cents, String status) {
    Purchase {
      if (!"open".equals(status) && !"cancelled".equals(status)) {
        throw new IllegalArgumentException("The status is neither open nor cancelled");
      }
    }
  }

  record Details(
      @Nullable String customer,
      long cents,
      String status,
      @Nullable String name,
      @Nullable String region) {}

  record Revenue(long purchases, long cents, long largest) {}

  @Override
  public Pipeline pipeline() {
    return describe(Pipeline.named("shop"), "");
  }

  /** Adds the steps to a pipeline, with a prefix before the name of each topic. */
  public static Pipeline describe(Pipeline shop, String prefix) {
    var customers = shop.table(Topic.json(prefix + "customers", Customer.class));
    var purchases = shop.table(Topic.json(prefix + "purchases", Purchase.class));

    var details =
        purchases.leftJoinOn("with-customer", customers, Purchase::customer, Shop::details);
    details.write(Topic.json(prefix + "purchase-details", Details.class));
    details
        .filter(purchase -> purchase.status().equals("open"))
        .groupBy("by-region", Serdes.String(), Details::region, revenue())
        .write(Topic.json(prefix + "region-revenue", Revenue.class));
    return shop.onFailure(OnFailure.deadLetter());
  }

  private static Details details(Purchase purchase, @Nullable Customer customer) {
    return new Details(
        purchase.customer(),
        purchase.cents(),
        purchase.status(),
        customer == null ? null : customer.name(),
        customer == null ? null : customer.region());
  }

  private static Aggregate<Details, Revenue> revenue() {
    return Aggregate.<Details>count()
        .and(Aggregate.sum(Details::cents), Map::entry)
        .and(
            Aggregate.max(Details::cents),
            (total, largest) -> new Revenue(total.getKey(), total.getValue(), largest));
  }
}
