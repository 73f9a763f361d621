package dev.semel.internal.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Flow;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.sim.world.World;
import dev.semel.testing.Simulation;
import dev.semel.window.EventTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;

/** One topic's random events, out of order, and which of them a plain loop finds on time. */
final class TimeInput {
  /** {@code key} is what flows are shuffled by. The record's own key is {@code source}. */
  record Event(String source, String key, long time, long n) {}

  static final long START = World.START.toEpochMilli() - 1_000_000;

  final Topic<String, Event> topic;
  final Topic<String, Event> setAside;
  final long disorder;
  final List<Event> all = new ArrayList<>();
  final List<Event> onTime = new ArrayList<>();
  final List<Event> behind = new ArrayList<>();
  private final Map<Event, Long> watermarks = new HashMap<>();
  private final Random random;
  private final long[] greatest;
  private long now = START;
  private long sent;

  TimeInput(String name, int partitions, Random random) {
    this.topic = Topic.json(name, Event.class);
    this.setAside = Topic.json(name + "-late", Event.class);
    this.disorder = random.nextInt(4) * 15L;
    this.random = random;
    this.greatest = new long[partitions];
  }

  Flow<String, Event> read(Pipeline pipeline) {
    return pipeline.read(
        topic,
        EventTime.of(Event::time)
            .disorder(Duration.ofMillis(disorder))
            .setAsideTo(setAside.name()));
  }

  int partitionOf(Event event) {
    return Partitioning.of(event.source().getBytes(UTF_8), greatest.length);
  }

  void sendOne(Simulation simulation) {
    // Few different times, so that many fall on a boundary.
    now += 5L * random.nextInt(random.nextInt(10) == 0 ? 40 : 4);
    Event event =
        new Event(
            "s" + random.nextInt(5), "k" + random.nextInt(4), now - 5L * random.nextInt(9), ++sent);
    int partition = partitionOf(event);
    (event.time() < greatest[partition] - disorder ? behind : onTime).add(event);
    all.add(event);
    watermarks.put(event, greatest[partition] - disorder);
    greatest[partition] = Math.max(greatest[partition], event.time());
    simulation.send(topic, event.source(), event);
  }

  /** Returns the watermark of an event's partition when it came. */
  long watermarkAt(Event event) {
    return watermarks.get(event);
  }

  /**
   * Returns the events that came while their frame of this size was open, or those that did not.
   */
  List<Event> inFrames(long size, boolean open) {
    return all.stream()
        .filter(event -> (event.time() / size * size + size > watermarkAt(event)) == open)
        .toList();
  }

  /** Returns the least of the partitions' watermarks. */
  long watermark() {
    return LongStream.of(greatest).min().orElseThrow() - disorder;
  }
}
