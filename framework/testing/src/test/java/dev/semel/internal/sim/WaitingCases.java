package dev.semel.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Async;
import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.internal.sim.TimeInput.Event;
import dev.semel.window.Windows;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Event time behind calls and retries, against the same loops as without them. */
final class WaitingCases {
  private static final OnFailure RETRY =
      OnFailure.stop().afterRetries(9, Duration.ofMillis(200), Duration.ofSeconds(1));

  private WaitingCases() {}

  /**
   * Windows of what calls return, whose results fail at first and then go through calls of their
   * own.
   */
  record Calls(long size, boolean shuffledAfter) implements TimeCase {
    @Override
    public List<Event> late(TimeInput input, boolean isLeft) {
      return isLeft ? input.inFrames(size, false) : List.of();
    }

    @Override
    public Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right) {
      Set<Object> failed = new HashSet<>();
      Map<String, String> rowsByKey = new HashMap<>();
      var called =
          (shuffledAfter
                  ? left
                  : TimeCase.byKey(left, "called")
                      .filter(event -> passes(event, failed))
                      .onFailure(RETRY))
              .mapAsync(
                  Async.named("enrich").maxInFlight(4),
                  call -> CompletableFuture.completedFuture(call.value()));
      return (shuffledAfter ? TimeCase.byKey(called, "called") : called)
          .window("called-sums", Windows.tumbling(Duration.ofMillis(size)), Aggregate.sum(Event::n))
          .map(window -> window.key() + " " + window.start().toEpochMilli() + " " + window.value())
          .filter(row -> passes(row, failed))
          .onFailure(RETRY)
          .withSerde(Json.serde(String.class))
          .mapBlocking(
              Async.named("report"),
              call -> {
                assertThat(rowsByKey.computeIfAbsent(call.value(), first -> call.idempotencyKey()))
                    .isEqualTo(call.idempotencyKey());
                return call.value();
              });
    }

    /** A third of all fail until they have been seen three times. */
    private static boolean passes(Object value, Set<Object> failed) {
      if (value.toString().hashCode() % 3 == 0
          && (failed.add(value) || failed.add(List.of(value)))) {
        throw new IllegalStateException("Not yet");
      }
      return true;
    }

    @Override
    public List<String> expected(TimeInput left, TimeInput right) {
      return TimeCase.group(
              left.inFrames(size, true),
              event -> event.key() + " " + Math.floorDiv(event.time(), size) * size)
          .entrySet()
          .stream()
          .map(
              window ->
                  window.getKey() + " " + window.getValue().stream().mapToLong(Event::n).sum())
          .toList();
    }
  }
}
