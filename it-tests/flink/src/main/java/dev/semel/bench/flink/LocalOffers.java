package dev.semel.bench.flink;

import dev.semel.Context;
import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Results.Offer;
import java.util.stream.LongStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/**
 * Nexmark's q3. Both sides are filtered and projected before the shuffle, and a seller's auctions
 * travel in batches. Each side is list state, which RocksDB appends to without reading it.
 */
final class LocalOffers {
  private static final TypeInformation<long[]> IDS =
      PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO;

  private LocalOffers() {}

  static void describe(Kafka kafka) {
    DataStream<Tuple4<Long, String, String, String>> sellers = OfferInputs.sellers(kafka);
    DataStream<Tuple2<Long, long[]>> auctions =
        OfferInputs.auctions(kafka)
            .transform("batch", Types.TUPLE(Types.LONG, IDS), new BySeller());
    DataStream<Tuple2<Long, Offer>> offers =
        sellers
            .connect(auctions)
            .keyBy(seller -> seller.f0, batch -> batch.f0, Types.LONG)
            .process(new Join());
    kafka.write(offers, Offer.class, offer -> offer.f0, offer -> offer.f1);
  }

  private static final class BySeller
      extends Combiner<Auction, Long, LongStream.Builder, Tuple2<Long, long[]>> {
    @Override
    Long groupOf(Auction auction) {
      return auction.seller();
    }

    @Override
    LongStream.Builder empty() {
      return LongStream.builder();
    }

    @Override
    void add(LongStream.Builder ids, Auction auction) {
      ids.add(auction.id());
    }

    @Override
    void emit(Long seller, LongStream.Builder ids) {
      output.collect(new StreamRecord<>(Tuple2.of(seller, ids.build().toArray())));
    }
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Join
      extends KeyedCoProcessFunction<
          Long, Tuple4<Long, String, String, String>, Tuple2<Long, long[]>, Tuple2<Long, Offer>> {
    private transient ListState<Tuple4<Long, String, String, String>> sellers;
    private transient ListState<long[]> auctions;

    @Override
    public void open(OpenContext context) {
      sellers =
          getRuntimeContext()
              .getListState(new ListStateDescriptor<>("sellers", OfferInputs.SELLER));
      auctions = getRuntimeContext().getListState(new ListStateDescriptor<>("auctions", IDS));
    }

    @Override
    public void processElement1(
        Tuple4<Long, String, String, String> seller,
        Context context,
        Collector<Tuple2<Long, Offer>> out)
        throws Exception {
      sellers.add(seller);
      for (long[] ids : auctions.get()) {
        offer(seller, ids, out);
      }
    }

    @Override
    public void processElement2(
        Tuple2<Long, long[]> batch, Context context, Collector<Tuple2<Long, Offer>> out)
        throws Exception {
      auctions.add(batch.f1);
      for (Tuple4<Long, String, String, String> seller : sellers.get()) {
        offer(seller, batch.f1, out);
      }
    }

    private static void offer(
        Tuple4<Long, String, String, String> seller,
        long[] auctions,
        Collector<Tuple2<Long, Offer>> out) {
      for (long auction : auctions) {
        out.collect(Tuple2.of(seller.f0, new Offer(seller.f1, seller.f2, seller.f3, auction)));
      }
    }
  }
}
