package dev.semel.bench.flink.stock;

import dev.semel.bench.flink.Kafka;
import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Person;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Newcomer;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/**
 * Nexmark's q8, as one window over both topics. The sources are aligned, since the persons would
 * otherwise run far ahead and fill the heap with timers. The window is not incremental, for the
 * reason given at {@link Fold}.
 */
public final class StockNewSellers {
  private static final Duration SIZE = Duration.ofSeconds(10);

  /** A person's id, whether this is the registration or else an auction, and the name if known. */
  private static final TypeInformation<Tuple3<Long, Boolean, String>> SIGHTING =
      Types.TUPLE(Types.LONG, Types.BOOLEAN, Types.STRING);

  private StockNewSellers() {}

  public static void describe(Kafka kafka) {
    DataStream<Tuple3<Long, Boolean, String>> persons =
        kafka
            .readAligned(Inputs.PERSONS.name(), Person.class)
            .map(person -> Tuple3.of(person.id(), true, person.name()), SIGHTING);
    DataStream<Tuple3<Long, Boolean, String>> sellers =
        kafka
            .readAligned(Inputs.AUCTIONS.name(), Auction.class)
            .map(auction -> Tuple3.of(auction.seller(), false, ""), SIGHTING);
    DataStream<Newcomer> newcomers =
        persons
            .union(sellers)
            .keyBy(sighting -> sighting.f0, Types.LONG)
            .window(TumblingEventTimeWindows.of(SIZE))
            .process(new Join());
    kafka.write(newcomers, Newcomer.class, Newcomer::id);
  }

  private static final class Join
      extends ProcessWindowFunction<Tuple3<Long, Boolean, String>, Newcomer, Long, TimeWindow> {
    @Override
    public void process(
        Long id,
        Context context,
        Iterable<Tuple3<Long, Boolean, String>> sightings,
        Collector<Newcomer> out) {
      String name = null;
      boolean sells = false;
      for (Tuple3<Long, Boolean, String> sighting : sightings) {
        if (sighting.f1) {
          name = sighting.f2;
        } else {
          sells = true;
        }
      }
      if (name != null && sells) {
        out.collect(new Newcomer(id, name, context.window().getStart()));
      }
    }
  }
}
