package dev.semel.bench.job;

import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.input.Tpch;
import dev.semel.bench.input.Tpch.Customer;
import dev.semel.bench.input.Tpch.LineItem;
import dev.semel.bench.input.Tpch.Order;
import dev.semel.bench.input.Tpch.Revenue;
import dev.semel.bench.input.TpchChanges;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.TableMeter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.KeyValueStore;

/** TPC-H's q3 without its limit, on tables that change; see {@link TpchChanges}. */
public final class TpchJob implements Job {
  record Shipment(String order, BigDecimal revenue) {}

  record Total(long items, BigDecimal revenue) {}

  @Override
  public String name() {
    return "tpch-q3";
  }

  @Override
  public Meter meter(Length length) {
    return new TableMeter(new TpchChanges(length.choose(10, 25) / 100.0));
  }

  @Override
  public void describe(Pipeline pipeline) {
    Tpch.q3(
            pipeline.table(Topic.json(TpchChanges.CUSTOMERS, Customer.class)),
            pipeline.table(Topic.json(TpchChanges.ORDERS, Order.class)),
            pipeline.table(Topic.json(TpchChanges.ITEMS, LineItem.class)),
            Long::toString)
        .map(revenue -> new Revenue(revenue.toString()))
        .write(Topic.json(OUTPUT, Revenue.class));
  }

  @Override
  public Topology topology() {
    StreamsBuilder builder = new StreamsBuilder();
    KTable<String, Customer> customers =
        StreamsTables.read(builder, TpchChanges.CUSTOMERS, Customer.class)
            .filter((key, customer) -> customer.segment().equals(Tpch.SEGMENT));
    KTable<String, String> wanted =
        StreamsTables.read(builder, TpchChanges.ORDERS, Order.class)
            .filter((key, order) -> order.orderDate().isBefore(Tpch.Q3_DAY))
            .leftJoin(
                customers,
                order -> "" + order.custKey(),
                StreamsTables.inner((order, customer) -> Tpch.groupOf(order)),
                Materialized.with(Serdes.String(), Serdes.String()));
    StreamsTables.read(builder, TpchChanges.ITEMS, LineItem.class)
        .mapValues(
            item -> item.shipDate().isAfter(Tpch.Q3_DAY) ? Tpch.Sale.of(item) : null,
            Materialized.<String, Tpch.Sale, KeyValueStore<Bytes, byte[]>>as("sales")
                .withKeySerde(Serdes.String())
                .withValueSerde(Json.serde(Tpch.Sale.class)))
        .leftJoin(
            wanted,
            sale -> "" + sale.order(),
            StreamsTables.inner((sale, order) -> new Shipment(order, sale.revenue())),
            Materialized.with(Serdes.String(), Json.serde(Shipment.class)))
        .groupBy(
            (key, shipment) -> KeyValue.pair(shipment.order, shipment.revenue),
            StreamsTables.grouped(BigDecimal.class))
        .aggregate(
            () -> new Total(0, BigDecimal.ZERO),
            (key, more, total) -> new Total(total.items + 1, total.revenue.add(more)),
            (key, less, total) -> new Total(total.items - 1, total.revenue.subtract(less)),
            Materialized.with(Serdes.String(), Json.serde(Total.class)))
        .toStream()
        .mapValues(total -> total.items == 0 ? null : new Revenue(total.revenue.toString()))
        .to(OUTPUT, Produced.with(Serdes.String(), Json.serde(Revenue.class)));
    return StreamsTables.build(builder);
  }

  /** Few keys change twice in a batch, and it is faster without. */
  @Override
  public Map<String, String> flinkSettings() {
    return TableJob.NO_MINI_BATCHES;
  }

  @Override
  public List<Engine> engines(Length length) {
    return Engine.RIVALS;
  }
}
