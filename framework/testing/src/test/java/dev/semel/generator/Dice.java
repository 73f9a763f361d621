package dev.semel.generator;

import java.util.List;
import java.util.SplittableRandom;

/** The random choices of one seed. */
public final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  public int below(int bound) {
    return random.nextInt(bound);
  }

  public boolean oneIn(int times) {
    return below(times) == 0;
  }

  public boolean toss() {
    return oneIn(2);
  }

  public <T> T oneOf(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  public <E extends Enum<E>> E oneOf(Class<E> type) {
    return oneOf(List.of(type.getEnumConstants()));
  }

  /** Returns a span of event time. Spans are multiples of 5, so that many times are on an edge. */
  public long span() {
    return 5L * (1 + below(oneIn(4) ? 40 : 12));
  }
}
