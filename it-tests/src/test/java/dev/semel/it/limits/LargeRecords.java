package dev.semel.it.limits;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Flow;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.state.State;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.kafka.common.serialization.Serdes;

/** The pipelines of {@link SmallHeapTest}, picked and named by system properties. */
public final class LargeRecords implements PipelineProvider {
  private final String name = Objects.requireNonNull(System.getProperty("large.name"));

  @Override
  public Pipeline pipeline() {
    Pipeline job = Pipeline.named(name).onFailure(OnFailure.deadLetter());
    Topic<String, Long> numbersOut = Topic.json(name + "-out", Long.class);
    switch (System.getProperty("large.job")) {
      case "copy" -> job.read(bytes("in")).write(bytes("out"));
      case "keep" ->
          job.read(bytes("in"))
              .mapWithState(
                  State.value("last", Serdes.ByteArray(), new byte[0]),
                  (value, last) -> {
                    long before = last.get().length;
                    last.set(value);
                    return before;
                  })
              .write(numbersOut);
      case "call" ->
          job.read(bytes("in"))
              .mapAsync(
                  Async.named("measure"),
                  call ->
                      new CompletableFuture<Long>()
                          .completeOnTimeout((long) call.value().length, 20, TimeUnit.MILLISECONDS))
              .write(numbersOut);
      case "spread" -> spread(job).write(numbersOut);
      case "fold" ->
          spread(job)
              .keyBy(String::valueOf)
              .shuffle(Topic.json("numbers", Long.class))
              .aggregate("count", Aggregate.count())
              .write(numbersOut);
      default -> throw new IllegalArgumentException();
    }
    return job;
  }

  private Topic<String, byte[]> bytes(String suffix) {
    return Topic.of(name + "-" + suffix, Serdes.String(), Serdes.ByteArray());
  }

  private Flow<String, Long> spread(Pipeline job) {
    return job.read(Topic.json(name + "-in", Long.class))
        .flatMap(count -> (Iterable<Long>) () -> LongStream.range(0, count).iterator());
  }
}
