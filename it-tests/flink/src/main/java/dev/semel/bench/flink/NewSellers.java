package dev.semel.bench.flink;

import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Person;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Newcomer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/**
 * Nexmark's q8. Persons and distinct sellers are shuffled and stored in batches, for each window
 * and bucket of ids, and joined by hash as the window closes.
 */
final class NewSellers {
  private static final long SIZE_MS = 10_000;

  /** A bucket, some persons' ids and names, and some sellers' ids. */
  private static final TypeInformation<Tuple3<Integer, List<Tuple2<Long, String>>, long[]>> BATCH =
      Types.TUPLE(
          Types.INT,
          Types.LIST(Types.TUPLE(Types.LONG, Types.STRING)),
          Types.PRIMITIVE_ARRAY(Types.LONG));

  private NewSellers() {}

  static void describe(Kafka kafka) {
    var persons =
        kafka
            .readInEventTime(Inputs.PERSONS.name(), Person.class)
            .transform("batch persons", BATCH, new Persons());
    var sellers =
        kafka
            .readInEventTime(Inputs.AUCTIONS.name(), Auction.class)
            .transform("batch sellers", BATCH, new Sellers());
    DataStream<Newcomer> newcomers =
        persons
            .union(sellers)
            .keyBy(batch -> batch.f0, Types.INT)
            .window(TumblingEventTimeWindows.of(Duration.ofMillis(SIZE_MS)))
            .process(new Join());
    kafka.write(newcomers, Newcomer.class, Newcomer::id);
  }

  private static final class Persons
      extends Combiner<
          Person,
          Cell,
          List<Tuple2<Long, String>>,
          Tuple3<Integer, List<Tuple2<Long, String>>, long[]>> {
    @Override
    Cell groupOf(Person person) {
      return Cell.of(person.dateTime(), SIZE_MS, person.id());
    }

    @Override
    List<Tuple2<Long, String>> empty() {
      return new ArrayList<>();
    }

    @Override
    void add(List<Tuple2<Long, String>> persons, Person person) {
      persons.add(Tuple2.of(person.id(), person.name()));
    }

    @Override
    void emit(Cell cell, List<Tuple2<Long, String>> persons) {
      output.collect(
          new StreamRecord<>(Tuple3.of(cell.bucket(), persons, new long[0]), cell.start()));
    }
  }

  private static final class Sellers
      extends Combiner<
          Auction, Cell, Set<Long>, Tuple3<Integer, List<Tuple2<Long, String>>, long[]>> {
    @Override
    Cell groupOf(Auction auction) {
      return Cell.of(auction.dateTime(), SIZE_MS, auction.seller());
    }

    @Override
    Set<Long> empty() {
      return new HashSet<>();
    }

    @Override
    void add(Set<Long> sellers, Auction auction) {
      sellers.add(auction.seller());
    }

    @Override
    void emit(Cell cell, Set<Long> sellers) {
      long[] ids = sellers.stream().mapToLong(Long::longValue).toArray();
      output.collect(new StreamRecord<>(Tuple3.of(cell.bucket(), List.of(), ids), cell.start()));
    }
  }

  private static final class Join
      extends ProcessWindowFunction<
          Tuple3<Integer, List<Tuple2<Long, String>>, long[]>, Newcomer, Integer, TimeWindow> {
    @Override
    public void process(
        Integer bucket,
        Context context,
        Iterable<Tuple3<Integer, List<Tuple2<Long, String>>, long[]>> batches,
        Collector<Newcomer> out) {
      Set<Long> sellers = new HashSet<>();
      for (var batch : batches) {
        for (long seller : batch.f2) {
          sellers.add(seller);
        }
      }
      Set<Tuple2<Long, String>> emitted = new HashSet<>();
      for (var batch : batches) {
        for (Tuple2<Long, String> person : batch.f1) {
          if (sellers.contains(person.f0) && emitted.add(person)) {
            out.collect(new Newcomer(person.f0, person.f1, context.window().getStart()));
          }
        }
      }
    }
  }
}
