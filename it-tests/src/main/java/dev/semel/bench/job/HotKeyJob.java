package dev.semel.bench.job;

import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import java.time.Duration;
import java.util.LongSummaryStatistics;
import java.util.function.BiPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * One step, on the numbers from 0 up, which all have one key.
 *
 * @param records the usual size of its input
 * @param millis gives a number's time, counted from {@link #START}
 * @param held whether the watermark stays behind all records until the input ends
 * @param right tells from the input's size whether these are its results
 */
public record HotKeyJob(
    String name,
    int records,
    LongUnaryOperator millis,
    boolean held,
    UnaryOperator<Flow<String, Long>> step,
    BiPredicate<Long, LongSummaryStatistics> right) {
  /** A midnight in 2001, so that the longest input ends in the past. */
  static final long START = Duration.ofDays(11_500).toMillis();

  private static final Duration BEYOND_THE_INPUT = Duration.ofDays(3_000);

  /** Returns its pipeline. Each number passes {@code watch} on its way in. */
  public Pipeline pipeline(
      String pipelineName,
      Topic<String, Long> in,
      Topic<String, Long> out,
      UnaryOperator<Long> watch) {
    Pipeline pipeline = Pipeline.named(pipelineName);
    EventTime<Long> time =
        EventTime.<Long>of(n -> START + millis.applyAsLong(n))
            .disorder(held ? BEYOND_THE_INPUT : Duration.ofSeconds(1));
    step.apply(pipeline.read(in, time).map(watch).withSerde(Json.serde(Long.class))).write(out);
    return pipeline;
  }
}
