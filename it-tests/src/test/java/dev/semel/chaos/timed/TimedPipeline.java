package dev.semel.chaos.timed;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import dev.semel.window.Windows;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serdes;

/** Shuffles numbers, each of which stands for a time, into windows, a join and timers. */
public final class TimedPipeline implements PipelineProvider {
  static final int KEYS = 7;
  static final int DISORDER = 50;
  static final int STEP = 100;
  static final int SIZE = 300;
  static final int WITHIN = 40;
  static final int DELAY = 500;

  private final String name = System.getProperty("timed.name");

  /** Every 41st number is behind the watermark, and the others are a little out of order. */
  static long timeOf(long n) {
    return n % 41 == 40 ? n - 200 : n - n % 5 * 7;
  }

  @Override
  public Pipeline pipeline() {
    Pipeline pipeline = Pipeline.named(name);
    Topic<String, String> rows = Topic.of(name + "-out", Serdes.String(), Serdes.String());
    var time =
        EventTime.<Long>of(TimedPipeline::timeOf)
            .disorder(Duration.ofMillis(DISORDER))
            .idleAfter(Duration.ofDays(1));
    var numbers =
        pipeline.read(Topic.json(name + "-in", Long.class), time).keyBy(n -> "k" + n % KEYS);
    numbers
        .shuffle(Topic.json("combined", Long.class))
        .window(
            "sums",
            Windows.hopping(Duration.ofMillis(SIZE), Duration.ofMillis(STEP)),
            Aggregate.sum(n -> n))
        .map(
            window ->
                "window " + window.key() + " " + window.end().toEpochMilli() + " " + window.value())
        .write(rows);
    var parity = numbers.shuffle(Topic.json("plain", Long.class)).branch(n -> n % 2 == 0);
    parity
        .matching()
        .leftJoin(
            parity.rest(),
            Join.within("pairs", Duration.ZERO, Duration.ofMillis(WITHIN)),
            (even, odd) -> "pair " + even + " " + odd)
        .write(rows);
    parity
        .rest()
        .<String>processWithTimers(
            "echo",
            (message, context) -> context.setEventTimer(message.eventTimeMillis() + DELAY),
            (timer, context) -> context.emit("timer " + timer.key() + " " + timer.millis()))
        .write(rows);
    return pipeline;
  }
}
