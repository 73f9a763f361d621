package dev.semel.bench.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.bench.job.Job;
import dev.semel.nexmark.Event;
import dev.semel.nexmark.Generator;
import dev.semel.nexmark.Inputs;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The events that a query reads: either the bids, or the persons and auctions.
 *
 * @param records how many of those there are
 */
public record NexmarkInput(boolean bids, int records) {
  private static final Generator GENERATOR = new Generator(20_130_101, Job.FIRST_MILLIS, 10_000);
  private static final int OTHERS_PER_CYCLE = 4;
  private static final int BIDS_PER_CYCLE = Generator.CYCLE - OTHERS_PER_CYCLE;

  public Event event(int index) {
    return GENERATOR.event(numberOf(index));
  }

  /**
   * Returns the first index whose event is at this time or later, or else the number of records.
   */
  public int indexAt(long millis) {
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

  public Feed feed() {
    return new Feed(
        this,
        bids ? List.of(Inputs.BIDS.name()) : List.of(Inputs.PERSONS.name(), Inputs.AUCTIONS.name()),
        records,
        index -> {
          Event event = event(index);

          return new ProducerRecord<>(
              Inputs.topicOf(event),
              null,
              event.dateTime(),
              Inputs.keyOf(event),
              new String(Inputs.jsonOf(event), UTF_8));
        });
  }
}
