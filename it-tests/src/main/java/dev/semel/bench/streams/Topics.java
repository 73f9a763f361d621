package dev.semel.bench.streams;

import dev.semel.Json;
import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Event.Person;
import dev.semel.nexmark.Inputs;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;

/**
 * The inputs and the output. Input keys stay bytes, since a query ignores them or hands them on.
 */
public final class Topics {
  private Topics() {}

  public static KStream<byte[], Person> persons(StreamsBuilder builder) {
    return read(builder, Inputs.PERSONS.name(), Person.class);
  }

  public static KStream<byte[], Auction> auctions(StreamsBuilder builder) {
    return read(builder, Inputs.AUCTIONS.name(), Auction.class);
  }

  public static KStream<byte[], Bid> bids(StreamsBuilder builder) {
    return read(builder, Inputs.BIDS.name(), Bid.class);
  }

  public static <R> Produced<String, R> results(Class<R> type) {
    return Produced.with(Serdes.String(), Json.serde(type));
  }

  public static <R> Produced<byte[], R> resultsUnderInputKey(Class<R> type) {
    return Produced.with(Serdes.ByteArray(), Json.serde(type));
  }

  private static <E> KStream<byte[], E> read(StreamsBuilder builder, String topic, Class<E> type) {
    return builder.stream(topic, Consumed.with(Serdes.ByteArray(), Json.serde(type)));
  }
}
