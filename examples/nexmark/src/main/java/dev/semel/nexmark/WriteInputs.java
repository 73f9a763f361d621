package dev.semel.nexmark;

import dev.semel.Topic;
import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** Writes generated events as a file of JSON lines for each topic, for {@code semel load}. */
public final class WriteInputs {
  private static final Generator GENERATOR =
      new Generator(1, Instant.parse("2024-01-01T00:00:00Z").toEpochMilli(), 10_000);

  private WriteInputs() {}

  /** Takes a directory, and a number of events. */
  public static void main(String[] args) throws IOException {
    if (args.length != 2 || !args[1].matches("[0-9]{1,12}")) {
      System.err.println("Give a directory, and the number of events to write.");
      System.exit(2);
    }
    Path directory = Files.createDirectories(Path.of(args[0]));
    try (OutputStream persons = open(directory, Inputs.PERSONS);
        OutputStream auctions = open(directory, Inputs.AUCTIONS);
        OutputStream bids = open(directory, Inputs.BIDS)) {
      for (long number = 0, events = Long.parseLong(args[1]); number < events; number++) {
        Event event = GENERATOR.event(number);
        OutputStream file =
            event instanceof Bid ? bids : event instanceof Auction ? auctions : persons;
        file.write(Inputs.jsonOf(event));
        file.write('\n');
      }
    }
  }

  private static OutputStream open(Path directory, Topic<?, ?> topic) throws IOException {
    return new BufferedOutputStream(
        Files.newOutputStream(directory.resolve(topic.name() + ".jsonl")));
  }
}
