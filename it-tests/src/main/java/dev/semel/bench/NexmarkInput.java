package dev.semel.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Json;
import dev.semel.nexmark.Event;
import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Event.Person;
import dev.semel.nexmark.Generator;
import dev.semel.nexmark.Inputs;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serializer;

/**
 * The events that a query reads: either the bids, or the persons and auctions.
 *
 * @param records how many of those there are
 */
record NexmarkInput(boolean bids, int records) {
  private static final Generator GENERATOR = new Generator(20_130_101, Job.FIRST_MILLIS, 10_000);
  private static final int OTHERS_PER_CYCLE = 4;
  private static final int BIDS_PER_CYCLE = Generator.CYCLE - OTHERS_PER_CYCLE;

  Event event(int index) {
    return GENERATOR.event(numberOf(index));
  }

  /**
   * Returns the first index whose event is at this time or later, or else the number of records.
   */
  int indexAt(long millis) {
    int low = 0;
    int high = records;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (GENERATOR.millisOf(numberOf(middle)) < millis) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private long numberOf(long index) {
    return bids
        ? index / BIDS_PER_CYCLE * Generator.CYCLE + OTHERS_PER_CYCLE + index % BIDS_PER_CYCLE
        : index / OTHERS_PER_CYCLE * Generator.CYCLE + index % OTHERS_PER_CYCLE;
  }

  Feed feed() {
    Serializer<Bid> ofBids = Json.serde(Bid.class).serializer();
    Serializer<Auction> ofAuctions = Json.serde(Auction.class).serializer();
    Serializer<Person> ofPersons = Json.serde(Person.class).serializer();
    return new Feed(
        this,
        bids ? List.of(Inputs.BIDS.name()) : List.of(Inputs.PERSONS.name(), Inputs.AUCTIONS.name()),
        records,
        index -> {
          Event event = event(index);
          String topic = Inputs.topicOf(event);
          byte[] json =
              event instanceof Bid bid
                  ? ofBids.serialize(topic, bid)
                  : event instanceof Auction auction
                      ? ofAuctions.serialize(topic, auction)
                      : ofPersons.serialize(topic, (Person) event);
          return new ProducerRecord<>(
              topic, null, event.dateTime(), Inputs.keyOf(event), new String(json, UTF_8));
        });
  }
}
