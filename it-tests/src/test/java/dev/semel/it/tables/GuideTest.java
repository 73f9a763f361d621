package dev.semel.it.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Debezium;
import dev.semel.postgres.Postgres;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** The guide in docs/postgres.md: from Debezium, through the steps of the shop, to a table. */
class GuideTest extends DatabaseTest {
  record Customer(String name, String region) {}

  record Purchase(Long customerId, long cents, String status) {}

  record Placed(String region, long cents) {}

  record Revenue(long purchases, long cents) {}

  private static final String EXPECTED =
      "SELECT region, count(*), sum(cents) FROM purchases JOIN customers ON customers.id = customer_id WHERE status = 'open' GROUP BY region ORDER BY region";

  @Test
  void theTableOfRevenueFollowsTheTablesThatItIsMadeOf() throws Exception {
    var customers =
        Debezium.table(
            pipeline,
            create("customers", "id bigint PRIMARY KEY, name text, region text", 2),
            Long.class,
            Customer.class);
    var purchases =
        Debezium.table(
            pipeline,
            create(
                "purchases",
                "id bigint PRIMARY KEY, customer_id bigint, cents bigint, status text",
                3),
            Long.class,
            Purchase.class);
    database.execute(
        "CREATE TABLE public.region_revenue (region text PRIMARY KEY, purchases bigint, cents bigint)");
    database.execute(
        "INSERT INTO customers SELECT i, 'c' || i, 'r' || i % 4 FROM generate_series(1, 20) i");
    database.execute(
        "INSERT INTO purchases SELECT i, i % 25, i, 'open' FROM generate_series(1, 300) i");
    purchases
        .filter(purchase -> purchase.status().equals("open"))
        .joinOn(
            "with-customer",
            customers,
            Purchase::customerId,
            (purchase, customer) -> new Placed(customer.region(), purchase.cents()))
        .groupBy(
            "by-region",
            Serdes.String(),
            Placed::region,
            Aggregate.<Placed>count().and(Aggregate.sum(Placed::cents), Revenue::new))
        .write(
            Postgres.at(database.url())
                .upsert("region_revenue", Revenue.class)
                .key("region", String.class));
    capture(Map.of());
    start(pipeline);
    awaitRevenue(4);

    database.execute("UPDATE customers SET region = 'r1' WHERE region = 'r0'");
    database.execute(
        "UPDATE purchases SET status = 'cancelled' WHERE id % 7 = 0; DELETE FROM purchases WHERE id < 50");

    awaitRevenue(3);
  }

  private void awaitRevenue(int regions) {
    eventually(
        () ->
            assertThat(database.rows("SELECT * FROM public.region_revenue ORDER BY region"))
                .hasSize(regions)
                .isEqualTo(database.rows(EXPECTED)));
  }
}
