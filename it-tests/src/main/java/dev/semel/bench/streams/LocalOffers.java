package dev.semel.bench.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.nexmark.Event.Person;
import dev.semel.nexmark.Results.Offer;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Query 3. Both sides are filtered and projected first, and only the auctions are re-keyed. One
 * entry holds both sides of a seller, so a record costs one look-up and one write, and no scan. A
 * row is its kind and then an auction's id, or a person's name, city and state.
 */
final class LocalOffers {
  private static final String STORE = "sellers";
  private static final long CATEGORY = 10;
  private static final Set<String> STATES = Set.of("OR", "ID", "CA");
  private static final byte PERSON = 0;
  private static final byte AUCTION = 1;

  private LocalOffers() {}

  static void describe(StreamsBuilder builder, String output) {
    CachedStores.add(builder, STORE);
    KStream<byte[], byte[]> auctions =
        Topics.auctions(builder)
            .filter((id, auction) -> auction.category() == CATEGORY)
            .map(
                (id, auction) ->
                    KeyValue.pair(
                        Long.toString(auction.seller()).getBytes(UTF_8), auctionRow(auction.id())))
            .repartition(
                Repartitioned.with(Serdes.ByteArray(), Serdes.ByteArray()).withName("by-seller"));
    Topics.persons(builder)
        .filter((id, person) -> STATES.contains(person.state()))
        .mapValues(LocalOffers::personRow)
        .merge(auctions)
        .processValues(Joiner::new, STORE)
        .to(output, Topics.resultsUnderInputKey(Offer.class));
  }

  private static byte[] auctionRow(long id) {
    return ByteBuffer.allocate(1 + Long.BYTES).put(AUCTION).putLong(id).array();
  }

  private static byte[] personRow(Person person) {
    byte[] name = Rows.text(person.name());
    byte[] city = Rows.text(person.city());
    byte[] state = Rows.text(person.state());
    ByteBuffer row = ByteBuffer.allocate(1 + name.length + city.length + state.length);
    return row.put(PERSON).put(name).put(city).put(state).array();
  }

  private static Offer offer(ByteBuffer person, long auction) {
    return new Offer(Rows.readText(person), Rows.readText(person), Rows.readText(person), auction);
  }

  /** An entry has its persons in front of its auctions, so an auction reads no other auction. */
  private static final class Joiner extends ContextualFixedKeyProcessor<byte[], byte[], Offer> {
    @SuppressWarnings("NullAway.Init") // Kafka Streams calls init first.
    private KeyValueStore<Bytes, byte[]> sellers;

    @Override
    public void init(FixedKeyProcessorContext<byte[], Offer> context) {
      super.init(context);
      sellers = context.getStateStore(STORE);
    }

    @Override
    public void process(FixedKeyRecord<byte[], byte[]> record) {
      Bytes seller = Bytes.wrap(record.key());
      byte[] known = Objects.requireNonNullElse(sellers.get(seller), Rows.NONE);
      byte[] row = record.value();
      ByteBuffer rows = ByteBuffer.wrap(known);
      if (row[0] == AUCTION) {
        sellers.put(seller, Rows.concat(known, row));
        long auction = ByteBuffer.wrap(row).getLong(1);
        while (rows.hasRemaining() && rows.get() == PERSON) {
          context().forward(record.withValue(offer(rows, auction)));
        }
      } else {
        sellers.put(seller, Rows.concat(row, known));
        while (rows.hasRemaining()) {
          if (rows.get() == AUCTION) {
            Offer offer = offer(ByteBuffer.wrap(row).position(1), rows.getLong());
            context().forward(record.withValue(offer));
          } else {
            skipPerson(rows);
          }
        }
      }
    }

    private static void skipPerson(ByteBuffer rows) {
      for (int text = 0; text < 3; text++) {
        int length = rows.getInt();
        rows.position(rows.position() + length);
      }
    }
  }
}
