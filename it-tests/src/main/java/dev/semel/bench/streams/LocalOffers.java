package dev.semel.bench.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.nexmark.Event.Auction;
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
 * Query 3. Both sides are filtered and projected first, and only the auctions are re-keyed. A row
 * is a seller, its kind, its length, and then an auction's id or a person's name, city and state.
 *
 * <p>One entry holds both sides for a range of sellers, so a record costs one look-up, one write
 * and no scan. Where ids count up, most look-ups then hit the record cache and most writes merge in
 * it. Where they are scattered, an entry has one seller.
 */
final class LocalOffers {
  private static final String STORE = "sellers";
  private static final long CATEGORY = 10;
  private static final Set<String> STATES = Set.of("OR", "ID", "CA");
  private static final byte PERSON = 0;
  private static final byte AUCTION = 1;
  private static final int KIND_AT = 8;
  private static final int LENGTH_AT = 9;
  private static final int BODY_AT = 13;
  private static final long SELLERS_PER_ENTRY = 256;

  private LocalOffers() {}

  static void describe(StreamsBuilder builder, String output) {
    CachedStores.add(builder, STORE);
    KStream<byte[], byte[]> auctions =
        Topics.auctions(builder)
            .filter((id, auction) -> auction.category() == CATEGORY)
            .map(
                (id, auction) ->
                    KeyValue.pair(
                        Long.toString(auction.seller()).getBytes(UTF_8), auctionRow(auction)))
            .repartition(
                Repartitioned.with(Serdes.ByteArray(), Serdes.ByteArray()).withName("by-seller"));
    Topics.persons(builder)
        .filter((id, person) -> STATES.contains(person.state()))
        .mapValues(LocalOffers::personRow)
        .merge(auctions)
        .processValues(Joiner::new, STORE)
        .to(output, Topics.resultsUnderInputKey(Offer.class));
  }

  private static byte[] row(long seller, byte kind, byte[] body) {
    int length = BODY_AT + body.length;
    return ByteBuffer.allocate(length).putLong(seller).put(kind).putInt(length).put(body).array();
  }

  private static byte[] auctionRow(Auction auction) {
    byte[] id = ByteBuffer.allocate(Long.BYTES).putLong(auction.id()).array();
    return row(auction.seller(), AUCTION, id);
  }

  private static byte[] personRow(Person person) {
    byte[] place = Rows.concat(Rows.text(person.city()), Rows.text(person.state()));
    return row(person.id(), PERSON, Rows.concat(Rows.text(person.name()), place));
  }

  private static Offer offer(ByteBuffer person, ByteBuffer auction) {
    return new Offer(
        Rows.readText(person), Rows.readText(person), Rows.readText(person), auction.getLong());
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
      ByteBuffer row = ByteBuffer.wrap(record.value());
      long seller = row.getLong(0);
      byte kind = row.get(KIND_AT);
      Bytes key =
          Bytes.wrap(ByteBuffer.allocate(Long.BYTES).putLong(seller / SELLERS_PER_ENTRY).array());
      byte[] known = Objects.requireNonNullElse(sellers.get(key), Rows.NONE);
      sellers.put(key, Rows.concat(known, record.value()));
      ByteBuffer rows = ByteBuffer.wrap(known);
      for (int at = 0; at < known.length; at += rows.getInt(at + LENGTH_AT)) {
        if (rows.getLong(at) == seller && rows.get(at + KIND_AT) != kind) {
          row.position(BODY_AT);
          rows.position(at + BODY_AT);
          context().forward(record.withValue(kind == PERSON ? offer(row, rows) : offer(rows, row)));
        }
      }
    }
  }
}
