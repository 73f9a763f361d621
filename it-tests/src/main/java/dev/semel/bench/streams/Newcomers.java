package dev.semel.bench.streams;

import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Person;
import dev.semel.nexmark.Results.Newcomer;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.streams.StreamsBuilder;

/**
 * Query 8. The senders reduce a window to its persons and its distinct sellers, paged by person,
 * and a collector intersects them. A row is an id and its kind, and for a person the name.
 */
@SuppressWarnings("ByteBufferBackingArray") // Rows.extend wraps a whole array.
final class Newcomers {
  private static final String PERSONS = "persons";
  private static final String SELLERS = "sellers";
  private static final int COLLECTORS = 4;
  private static final Slicing WINDOWS = new Slicing(10_000, 4, 1);
  private static final byte PERSON = 0;
  private static final byte SELLER = 1;
  private static final int HEAD_BYTES = Long.BYTES + 1;

  private Newcomers() {}

  static void describe(StreamsBuilder builder, String output) {
    CachedStores.add(builder, PERSONS, SELLERS, SliceCollector.STORE);
    Topics.persons(builder)
        .process(PersonSender::new, PERSONS)
        .merge(Topics.auctions(builder).process(SellerSender::new, SELLERS))
        .repartition(Address.topic(COLLECTORS))
        .process(Collector::new, SliceCollector.STORE)
        .to(output, Topics.results(Newcomer.class));
  }

  private static final class PersonSender extends SliceSender<Person> {
    PersonSender() {
      super(PERSONS, WINDOWS, 0);
    }

    @Override
    void add(long slice, long timestamp, Person person) {
      int page = WINDOWS.pageOf(person.id());
      byte[] name = Rows.text(person.name());
      ByteBuffer next = Rows.extend(slices.get(slice, page), HEAD_BYTES + name.length);
      slices.put(slice, page, next.putLong(person.id()).put(PERSON).put(name).array());
    }
  }

  private static final class SellerSender extends SliceSender<Auction> {
    SellerSender() {
      super(SELLERS, WINDOWS, 1);
    }

    @Override
    void add(long slice, long timestamp, Auction auction) {
      int page = WINDOWS.pageOf(auction.seller());
      byte[] rows = slices.get(slice, page);
      if (Rows.find(rows, HEAD_BYTES, auction.seller()) < 0) {
        ByteBuffer next = Rows.extend(rows, HEAD_BYTES);
        slices.put(slice, page, next.putLong(auction.seller()).put(SELLER).array());
      }
    }
  }

  private static final class Collector extends SliceCollector<Newcomer> {
    Collector() {
      super(WINDOWS, 2, COLLECTORS);
    }

    @Override
    void finish(long slice, int page, ByteBuffer rows) {
      Set<Long> sellers = new HashSet<>();
      Set<Newcomer> persons = new HashSet<>();
      while (rows.hasRemaining()) {
        long id = rows.getLong();
        if (rows.get() == SELLER) {
          sellers.add(id);
        } else {
          persons.add(new Newcomer(id, Rows.readText(rows), WINDOWS.start(slice)));
        }
      }
      for (Newcomer person : persons) {
        if (sellers.contains(person.id())) {
          emit(person.id(), person, WINDOWS.endExclusive(slice));
        }
      }
    }
  }
}
