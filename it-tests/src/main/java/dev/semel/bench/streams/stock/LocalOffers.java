package dev.semel.bench.streams.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.bench.streams.CachedStores;
import dev.semel.bench.streams.Rows;
import dev.semel.bench.streams.Topics;
import dev.semel.nexmark.Event.Person;
import dev.semel.nexmark.Results.Offer;
import java.nio.ByteBuffer;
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
 * Query 3. The DSL has no join of streams without a time bound, so a processor keeps one entry for
 * each seller: the person, or until then the auctions that wait for it. A person registers once.
 * Both sides are filtered and projected first, and only the auctions are repartitioned.
 *
 * <p>A row is its kind, and then an auction's id or a person's name, city and state.
 */
final class LocalOffers {
  private static final String STORE = "sellers";
  private static final long CATEGORY = 10;
  private static final Set<String> STATES = Set.of("OR", "ID", "CA");
  private static final byte PERSON = 0;
  private static final byte AUCTION = 1;
  private static final int AUCTION_BYTES = 1 + Long.BYTES;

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
    return ByteBuffer.allocate(AUCTION_BYTES).put(AUCTION).putLong(id).array();
  }

  private static byte[] personRow(Person person) {
    byte[] name = Rows.text(person.name());
    byte[] city = Rows.text(person.city());
    byte[] state = Rows.text(person.state());
    return ByteBuffer.allocate(1 + name.length + city.length + state.length)
        .put(PERSON)
        .put(name)
        .put(city)
        .put(state)
        .array();
  }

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
      byte[] row = record.value();
      byte[] known = sellers.get(seller);
      if (known == null) {
        sellers.put(seller, row);
      } else if (known[0] == PERSON) {
        if (row[0] == AUCTION) {
          offer(record, known, row);
        }
      } else if (row[0] == PERSON) {
        sellers.put(seller, row);
        offer(record, row, known);
      } else {
        sellers.put(seller, Rows.concat(known, row));
      }
    }

    private void offer(FixedKeyRecord<byte[], byte[]> record, byte[] person, byte[] auctions) {
      ByteBuffer texts = ByteBuffer.wrap(person).position(1);
      String name = Rows.readText(texts);
      String city = Rows.readText(texts);
      String state = Rows.readText(texts);
      for (int at = 0; at < auctions.length; at += AUCTION_BYTES) {
        long auction = ByteBuffer.wrap(auctions).getLong(at + 1);
        context().forward(record.withValue(new Offer(name, city, state, auction)));
      }
    }
  }
}
