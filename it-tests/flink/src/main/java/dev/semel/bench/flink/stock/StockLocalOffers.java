package dev.semel.bench.flink.stock;

import dev.semel.Context;
import dev.semel.bench.flink.Kafka;
import dev.semel.bench.flink.OfferInputs;
import dev.semel.nexmark.Results.Offer;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/** Nexmark's q3. A person registers once, so an auction is stored only until its seller comes. */
public final class StockLocalOffers {
  private StockLocalOffers() {}

  public static void describe(Kafka kafka) {
    DataStream<Tuple4<Long, String, String, String>> sellers = OfferInputs.sellers(kafka);
    DataStream<Tuple2<Long, Long>> auctions =
        OfferInputs.auctions(kafka)
            .map(
                auction -> Tuple2.of(auction.seller(), auction.id()),
                Types.TUPLE(Types.LONG, Types.LONG));
    DataStream<Tuple2<Long, Offer>> offers =
        sellers
            .connect(auctions)
            .keyBy(seller -> seller.f0, auction -> auction.f0, Types.LONG)
            .process(new Join());
    kafka.write(offers, Offer.class, offer -> offer.f0, offer -> offer.f1);
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Join
      extends KeyedCoProcessFunction<
          Long, Tuple4<Long, String, String, String>, Tuple2<Long, Long>, Tuple2<Long, Offer>> {
    private transient ValueState<Tuple4<Long, String, String, String>> registered;
    private transient ListState<Long> waiting;

    @Override
    public void open(OpenContext context) {
      registered =
          getRuntimeContext().getState(new ValueStateDescriptor<>("seller", OfferInputs.SELLER));
      waiting = getRuntimeContext().getListState(new ListStateDescriptor<>("waiting", Types.LONG));
    }

    @Override
    public void processElement1(
        Tuple4<Long, String, String, String> seller,
        Context context,
        Collector<Tuple2<Long, Offer>> out)
        throws Exception {
      registered.update(seller);
      boolean anyWaited = false;
      for (long auction : waiting.get()) {
        out.collect(offer(seller, auction));
        anyWaited = true;
      }
      // Clearing an empty list would write a tombstone too.
      if (anyWaited) {
        waiting.clear();
      }
    }

    @Override
    public void processElement2(
        Tuple2<Long, Long> auction, Context context, Collector<Tuple2<Long, Offer>> out)
        throws Exception {
      Tuple4<Long, String, String, String> seller = registered.value();
      if (seller == null) {
        waiting.add(auction.f1);
      } else {
        out.collect(offer(seller, auction.f1));
      }
    }

    private static Tuple2<Long, Offer> offer(
        Tuple4<Long, String, String, String> seller, long auction) {
      return Tuple2.of(seller.f0, new Offer(seller.f1, seller.f2, seller.f3, auction));
    }
  }
}
