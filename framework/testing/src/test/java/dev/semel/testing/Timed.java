package dev.semel.testing;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Records that carry their event time, and a count of them per minute. */
final class Timed {
  /** The simulation's clock at its start. */
  static final long NOW = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  static final Topic<String, Event> EVENTS = Topic.json("events", Event.class);
  static final Topic<String, Event> OTHERS = Topic.json("others", Event.class);
  static final Topic<String, Event> LATE = Topic.json("job-late", Event.class);
  static final Topic<String, String> ROWS = Topic.json("rows", String.class);
  static final EventTime<Event> TIME = EventTime.of(Event::millis);
  static final Windows MINUTES = Windows.tumbling(Duration.ofMinutes(1));

  record Event(long millis, String text) {}

  private Timed() {}

  /** Returns a time of the day before the simulation's. */
  static long at(String time) {
    return Instant.parse("2024-12-31T" + time + "Z").toEpochMilli();
  }

  static Event event(String time) {
    return new Event(at(time), time);
  }

  static String row(Windowed<String, ?> window) {
    return window.start().toString().substring(11, 16) + " " + window.value();
  }

  static Pipeline counting(EventTime<Event> time) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline
        .read(EVENTS, time)
        .shuffle(Topic.json("by-key", Event.class))
        .window("count", MINUTES, Aggregate.count())
        .map(Timed::row)
        .write(ROWS);
    return pipeline;
  }

  static void send(Simulation simulation, int partition, long millis) {
    simulation.send(EVENTS, new ProducerRecord<>("events", partition, "k", new Event(millis, "")));
  }

  static List<String> rows(Simulation simulation) {
    return simulation.records(ROWS).stream().map(ConsumerRecord::value).toList();
  }

  /** Ends the input, and adds up the counts. */
  static long total(Simulation simulation) {
    return rows(simulation.endInput()).stream()
        .mapToLong(row -> Long.parseLong(row.split(" ", -1)[1]))
        .sum();
  }
}
