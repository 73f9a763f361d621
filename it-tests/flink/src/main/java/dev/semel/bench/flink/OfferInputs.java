package dev.semel.bench.flink;

import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Person;
import dev.semel.nexmark.Inputs;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The two sides of Nexmark's q3, filtered. */
public final class OfferInputs {
  /** Id, name, city and state. */
  public static final TypeInformation<Tuple4<Long, String, String, String>> SELLER =
      Types.TUPLE(Types.LONG, Types.STRING, Types.STRING, Types.STRING);

  private static final long CATEGORY = 10;
  private static final Set<String> STATES = Set.of("OR", "ID", "CA");

  private OfferInputs() {}

  public static DataStream<Tuple4<Long, String, String, String>> sellers(Kafka kafka) {
    return kafka
        .read(Inputs.PERSONS.name(), Person.class)
        .filter(person -> STATES.contains(person.state()))
        .map(
            person -> Tuple4.of(person.id(), person.name(), person.city(), person.state()), SELLER);
  }

  public static DataStream<Auction> auctions(Kafka kafka) {
    return kafka
        .read(Inputs.AUCTIONS.name(), Auction.class)
        .filter(auction -> auction.category() == CATEGORY);
  }
}
