package dev.semel.internal.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Async;
import dev.semel.Call;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.testing.Insider;
import dev.semel.testing.Simulation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Records that fail for a while or until the code is mended, before, in and after calls, under one
 * seed's faults. Each must have one outcome, in its key's order, and take effect once after a
 * redrive.
 */
public final class FailureScenario implements LongConsumer {
  private static final Topic<String, Long> IN = Topic.json("in", Long.class);
  private static final Topic<String, String> BOOKED = Topic.json("booked", String.class);
  private static final Topic<String, String> SERVED = Topic.json("served", String.class);
  private static final int KEYS = 5;

  record Seen(List<Long> numbers) {}

  /** The code and the service of one run. */
  private static final class Job {
    final Map<Long, Integer> runs = new HashMap<>();
    final Map<String, String> requestsByKey = new HashMap<>();
    final Map<String, String> keysByRequest = new HashMap<>();
    boolean mended;

    Pipeline pipeline(Random random) {
      var flaky =
          OnFailure.stop()
              .afterRetries(5, Duration.ofMillis(1 + random.nextInt(500)), Duration.ofSeconds(1))
              .when(IOException.class);
      Pipeline pipeline = Pipeline.named("job").onFailure(flaky).onFailure(OnFailure.deadLetter());
      var seen = State.json("seen", Seen.class, new Seen(new ArrayList<>()));
      var numbers = pipeline.read(IN);
      numbers
          .<String>process(
              (message, context) -> {
                List<Long> own = context.state(seen).get().numbers();
                own.add(message.value());
                context.emit(message.value() + " of " + own.size());
                failIf(message.value() % 7 == 0);
                if (message.value() % 5 == 0 && runs.merge(message.value(), 1, Integer::sum) < 3) {
                  throw new UncheckedIOException(new IOException("Not yet"));
                }
              },
              seen)
          .write(BOOKED);

      var parts = numbers.flatMap(n -> List.of(2 * n, 2 * n + 1)).withSerde(Json.serde(Long.class));
      Async first = Async.named("first").maxInFlight(1 + random.nextInt(8)).maxBatch(3);
      var answers =
          random.nextBoolean()
              ? parts.mapAsync(first, call -> CompletableFuture.completedFuture(first(call)))
              : parts.mapAsyncBatch(
                  first,
                  calls ->
                      CompletableFuture.completedFuture(calls.stream().map(this::first).toList()));
      answers
          .mapWithState(
              State.json("count", Long.class, 0L),
              (answer, count) -> {
                count.set(count.get() + 1);
                answer.add(count.get());
                failIf(answer.get(0) % 13 == 0);
                return answer.toString();
              })
          .withSerde(Json.serde(String.class))
          .mapBlocking(
              Async.named("second"),
              call -> {
                // The count may differ after a crash, since the part before it had not been
                // committed.
                serve("second " + call.value().substring(0, call.value().indexOf(',')), call);
                return call.value();
              })
          .write(SERVED);
      return pipeline;
    }

    /** Its result is mutable, and the next step changes it. */
    private List<Long> first(Call<String, Long> call) {
      serve("first " + call.value(), call);
      failIf(call.value() % 11 == 0);
      if (call.value() % 3 == 0 && call.attempt() < 3) {
        throw new UncheckedIOException(new IOException("Busy"));
      }
      return new ArrayList<>(List.of(call.value()));
    }

    private void serve(String request, Call<?, ?> call) {
      assertThat(requestsByKey.computeIfAbsent(call.idempotencyKey(), unused -> request))
          .isEqualTo(request);
      assertThat(keysByRequest.computeIfAbsent(request, unused -> call.idempotencyKey()))
          .isEqualTo(call.idempotencyKey());
    }

    private void failIf(boolean bad) {
      if (bad && !mended) {
        throw new IllegalArgumentException("Bad");
      }
    }
  }

  @Override
  public void accept(long seed) {
    Simulation simulation = Simulation.withFaults(seed);
    try {
      run(simulation, new Random(new SplittableRandom(seed).nextLong()));
      Insider.simulator(simulation).audit();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(e + "\n" + simulation, e);
    }
  }

  private static void run(Simulation simulation, Random random) {
    Job job = new Job();
    simulation.partitions(1 + random.nextInt(3)).start(job.pipeline(random));
    Map<String, List<Long>> sent = new TreeMap<>();
    for (long n = 1; n <= 60; n++) {
      String key = "k" + random.nextInt(KEYS);
      sent.computeIfAbsent(key, unused -> new ArrayList<>()).add(n);
      simulation.send(IN, key, n);
    }

    List<String> dead = new ArrayList<>();
    sent.forEach(
        (key, numbers) -> {
          List<Long> good = numbers.stream().filter(n -> n % 7 != 0).toList();
          List<Long> parts =
              partsOf(good).stream().filter(part -> part % 11 != 0 && part % 13 != 0).toList();
          assertThat(simulation.values(BOOKED, key)).isEqualTo(counted(good, "%d of %d"));
          assertThat(simulation.values(SERVED, key)).isEqualTo(counted(parts, "[%d, %d]"));
          numbers.stream().filter(n -> !good.contains(n)).forEach(n -> dead.add("topic in " + n));
          partsOf(good).stream()
              .filter(part -> !parts.contains(part))
              .forEach(part -> dead.add("call first " + part));
        });
    assertThat(deadLetters(simulation)).containsExactlyInAnyOrderElementsOf(dead);

    job.mended = true;
    simulation.redrive().redrive();

    sent.forEach(
        (key, numbers) -> {
          assertEachOnce(simulation.values(BOOKED, key), numbers, "%d of %d");
          assertEachOnce(simulation.values(SERVED, key), partsOf(numbers), "[%d, %d]");
        });
    assertThat(deadLetters(simulation)).hasSameSizeAs(dead);
  }

  private static void assertEachOnce(List<String> rows, List<Long> numbers, String format) {
    List<Long> found =
        rows.stream().map(row -> Long.valueOf(row.replaceAll("^\\D*(\\d+).*", "$1"))).toList();
    assertThat(found).containsExactlyInAnyOrderElementsOf(numbers);
    assertThat(rows).isEqualTo(counted(found, format));
  }

  private static List<Long> partsOf(List<Long> numbers) {
    return numbers.stream().flatMap(n -> Stream.of(2 * n, 2 * n + 1)).toList();
  }

  private static List<String> counted(List<Long> numbers, String format) {
    return IntStream.range(0, numbers.size())
        .mapToObj(i -> format.formatted(numbers.get(i), i + 1))
        .toList();
  }

  private static List<String> deadLetters(Simulation simulation) {
    return simulation.deadLetters().stream()
        .map(
            letter ->
                new String(letter.headers().lastHeader("semel.segment").value(), UTF_8)
                    + " "
                    + new String(letter.value(), UTF_8))
        .toList();
  }
}
