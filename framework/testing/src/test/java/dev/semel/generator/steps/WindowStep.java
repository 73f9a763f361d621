package dev.semel.generator.steps;

import static java.time.Duration.ofMillis;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Shape;
import dev.semel.generator.Step;
import dev.semel.generator.Unfit;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.window.Windowed;
import dev.semel.window.Windows;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Windows whose bounds are fixed beforehand.
 *
 * @param early whether it asks for early updates, and then drops them
 */
public record WindowStep(Bounds bounds, Fold fold, boolean early) implements Step {
  record Span(long start, long end) {}

  interface Bounds {
    Windows windows();

    /** Returns the windows that hold a time. */
    List<Span> around(long time);
  }

  /** Tumbling if a window is one step. */
  public record Hopping(long every, int steps) implements Bounds {
    @Override
    public Windows windows() {
      return steps == 1
          ? Windows.tumbling(ofMillis(every))
          : Windows.hopping(ofMillis(every * steps), ofMillis(every));
    }

    @Override
    public List<Span> around(long time) {
      long last = time - Math.floorMod(Values.EPOCH + time, every);
      return IntStream.range(0, steps)
          .mapToObj(back -> new Span(last - back * every, last + (steps - back) * every))
          .toList();
    }
  }

  /** In a zone where a day, a week and a month begin at the time 1,000. */
  record Calendar(ChronoUnit unit) implements Bounds {
    private static final ZoneOffset ZONE = ZoneOffset.ofTotalSeconds(-1);
    private static final long MIDNIGHT = 1_000;

    @Override
    public Windows windows() {
      return switch (unit) {
        case DAYS -> Windows.days(ZONE);
        case WEEKS -> Windows.weeks(DayOfWeek.SUNDAY, ZONE);
        default -> Windows.months(ZONE);
      };
    }

    @Override
    public List<Span> around(long time) {
      int units = -1;
      while (edge(units + 1) <= time) {
        units++;
      }
      return List.of(new Span(edge(units), edge(units + 1)));
    }

    private long edge(int units) {
      return Instant.ofEpochMilli(Values.EPOCH + MIDNIGHT)
              .atZone(ZONE)
              .plus(units, unit)
              .toInstant()
              .toEpochMilli()
          - Values.EPOCH;
    }
  }

  /** Adding is never bad, since before a shuffle that would be another segment's failure. */
  static Flow<String, String> build(Wiring at, Windows windows, Fold fold, boolean early) {
    var results =
        at.guarded(
            at.in()
                .window(
                    at.name,
                    early ? windows.withEarlyUpdates() : windows,
                    fold.aggregate(at::flaky).map(at::flaky)));
    return at.guarded(
        results
            .filter(Windowed::isFinal)
            .map(
                window ->
                    at.checked(
                        Values.of(
                            at.name,
                            window.start().toEpochMilli() - Values.EPOCH,
                            window.end().toEpochMilli() - Values.EPOCH,
                            window.value()))));
  }

  @Override
  public Shape shape(Shape in, Shape other) {
    boolean overlaps = bounds instanceof Hopping hopping && hopping.steps > 1;
    Unfit.unless(!overlaps || fold != Fold.SEQUENCE, "an aggregate that can merge");
    return in.needKeysAndTime().without(Shape.Trait.BATCHED).with(Shape.Trait.FIRED);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return build(at, bounds.windows(), fold, early);
  }

  @Override
  public void accept(Meaning at, Item item) {
    for (Span span : bounds.around(item.time())) {
      if (span.end <= item.arrival()) {
        at.refuse();
        continue;
      }
      List<Object> cell = List.of(item.key(), span);
      if (fold == Fold.SEQUENCE) {
        at.needOrder(cell, item);
      }
      if (at.append(cell, item.value()).size() == 1) {
        at.onceTimePasses(
            span.end - 1,
            item.key(),
            () -> {
              String value = Values.of(at.name, span.start, span.end, fold.of(at.list(cell)));
              at.emit(Item.fired(at.name, item.key(), at.checked(value), span.end - 1));
            });
      }
    }
  }
}
