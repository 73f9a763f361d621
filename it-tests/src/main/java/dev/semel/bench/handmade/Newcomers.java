package dev.semel.bench.handmade;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Aggregate;
import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.nexmark.Inputs;
import dev.semel.nexmark.Results.Newcomer;
import dev.semel.window.Windows;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/** q8. A window gathers a whole bucket's new persons and sellers, and matches them as it closes. */
final class Newcomers {
  /** One who has registered or, with no name, has opened an auction. */
  record Sighting(long person, @Nullable String name) {}

  private static final Serde<IdTable> SELLERS = IdTable.serde(0);

  /**
   * Each person is an id, and a name behind its length. Most are never looked at again, so they
   * stay as bytes.
   */
  private static final Serde<ByteArrayOutputStream> PERSONS =
      Serdes.serdeFrom(
          (topic, persons) -> persons.toByteArray(),
          (topic, bytes) -> append(new ByteArrayOutputStream(), bytes));

  private Newcomers() {}

  static Flow<String, Newcomer> of(Pipeline pipeline) {
    var registered =
        pipeline
            .read(Inputs.PERSONS, HandmadeQueries.TIME)
            .map(person -> new Sighting(person.id(), person.name()));
    var selling =
        pipeline
            .read(Inputs.AUCTIONS, HandmadeQueries.TIME)
            .map(auction -> new Sighting(auction.seller(), null));
    Aggregate<Sighting, ByteArrayOutputStream> persons =
        Aggregate.of(
            PERSONS,
            new ByteArrayOutputStream(),
            Newcomers::addPerson,
            (some, more) -> append(some, more.toByteArray()));
    Aggregate<Sighting, IdTable> sellers =
        Aggregate.of(SELLERS, new IdTable(0), Newcomers::addSeller, Newcomers::union);
    return registered
        .merge(selling)
        .keyBy(sighting -> HandmadeQueries.bucketOf(sighting.person()))
        .shuffle(Topic.json("by-bucket", Sighting.class))
        .window(
            "seen",
            Windows.tumbling(HandmadeQueries.TEN_SECONDS),
            persons.and(sellers, Newcomers::match))
        .flatMap(
            window ->
                window.value().entrySet().stream()
                    .map(
                        one ->
                            new Newcomer(
                                one.getKey(), one.getValue(), window.start().toEpochMilli()))
                    .toList())
        .keyBy(newcomer -> String.valueOf(newcomer.id()));
  }

  private static ByteArrayOutputStream append(ByteArrayOutputStream persons, byte[] more) {
    persons.writeBytes(more);
    return persons;
  }

  private static ByteArrayOutputStream addPerson(ByteArrayOutputStream persons, Sighting sighting) {
    if (sighting.name() == null) {
      return persons;
    }
    byte[] name = sighting.name().getBytes(UTF_8);
    return append(
        persons,
        ByteBuffer.allocate(Long.BYTES + Integer.BYTES + name.length)
            .putLong(sighting.person())
            .putInt(name.length)
            .put(name)
            .array());
  }

  private static IdTable addSeller(IdTable sellers, Sighting sighting) {
    if (sighting.name() == null) {
      sellers.rowOf(sighting.person());
    }
    return sellers;
  }

  private static IdTable union(IdTable sellers, IdTable more) {
    more.forEach(row -> sellers.rowOf(more.id(row)));
    return sellers;
  }

  private static Map<Long, String> match(ByteArrayOutputStream persons, IdTable sellers) {
    Map<Long, String> names = new HashMap<>();
    byte[] bytes = persons.toByteArray();
    for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
      long id = rest.getLong();
      int length = rest.getInt();
      if (sellers.has(id)) {
        names.put(id, new String(bytes, rest.position(), length, UTF_8));
      }
      rest.position(rest.position() + length);
    }
    return names;
  }
}
