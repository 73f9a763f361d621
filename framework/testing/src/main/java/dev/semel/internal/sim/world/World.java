package dev.semel.internal.sim.world;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The clock, the dice and the processor of one simulation. It steps whichever ready thread the dice
 * pick, and jumps the clock when none is ready.
 *
 * <p>A thread that must wait in the middle of a step calls {@link #runUntil}, and the others then
 * run inside that call.
 */
public final class World {
  /** The wall clock when a simulation begins. */
  public static final Instant START = Instant.parse("2025-01-01T00:00:00Z");

  private static final long MAX_STEP_NANOS = 200_000;
  private static final int TRACE_LINES = 60;

  private record Timer(long dueNanos, long serial, Runnable action) {}

  private final SplittableRandom random;
  private final Queue<Timer> timers =
      new PriorityQueue<>(
          Comparator.comparingLong(Timer::dueNanos).thenComparingLong(Timer::serial));
  private final List<SimThread> threads = new ArrayList<>();
  private final Deque<String> trace = new ArrayDeque<>();
  private @Nullable SimThread current;
  private long nanos;
  private long pipelineMillis;
  private boolean inputComing;
  private long timersMade;

  public World(long seed) {
    pipelineMillis = START.toEpochMilli();
    random = new SplittableRandom(seed);
  }

  public long nanos() {
    return nanos;
  }

  public long millis() {
    return START.toEpochMilli() + nanos / 1_000_000;
  }

  /** Returns the clock that steps see. Only the test moves it, so faults take none of its time. */
  public boolean inputComing() {
    return inputComing;
  }

  public void setInputComing(boolean coming) {
    inputComing = coming;
  }

  public long pipelineMillis() {
    return pipelineMillis;
  }

  public void advancePipelineClock(Duration time) {
    pipelineMillis += time.toMillis();
  }

  /** Returns a number from 0 up to, but not including, {@code bound}. */
  public int below(int bound) {
    return random.nextInt(bound);
  }

  public boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  public <T> T oneOf(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  /**
   * Returns a time up to {@code longest}; as likely in one order of magnitude as in the next two.
   */
  public Duration upTo(Duration longest) {
    return Duration.ofNanos(random.nextLong(1 + longest.toNanos() / oneOf(List.of(1, 10, 100))));
  }

  public void after(Duration delay, Runnable action) {
    timers.add(new Timer(nanos + delay.toNanos(), timersMade++, action));
  }

  public void run(Duration time) {
    runUntil(() -> false, nanos + time.toNanos());
  }

  /** Runs until the condition holds or the deadline comes, and returns whether it holds. */
  public boolean runUntil(BooleanSupplier condition, long deadlineNanos) {
    SimThread waiting = current;
    current = null;
    try {
      while (!condition.getAsBoolean()) {
        if (nanos >= deadlineNanos) {
          return false;
        }
        step(deadlineNanos);
      }
      return true;
    } finally {
      current = waiting;
    }
  }

  private void step(long deadlineNanos) {
    Timer timer = timers.peek();
    if (timer != null && timer.dueNanos <= nanos) {
      timers.remove().action.run();
      return;
    }
    threads.removeIf(SimThread::gone);
    long earliest = timer == null ? deadlineNanos : Math.min(deadlineNanos, timer.dueNanos);
    SimThread chosen = null;
    int ready = 0;
    for (SimThread thread : threads) {
      long due = thread.dueNanos();
      earliest = Math.min(earliest, due);
      if (due <= nanos && below(++ready) == 0) {
        chosen = thread;
      }
    }
    if (chosen == null) {
      nanos = earliest;
      return;
    }
    nanos += random.nextLong(MAX_STEP_NANOS);
    current = chosen;
    chosen.step();
    current = null;
  }

  void add(SimThread thread) {
    threads.add(thread);
  }

  /** Has the running thread, after this step, sit out a poll's timeout unless it is stirred. */
  public void blockInPoll(Duration timeout) {
    if (current != null) {
      current.blockUntil(nanos + timeout.toNanos());
    }
  }

  /** Ends all polls, because there may be something new to fetch. */
  public void stir() {
    threads.forEach(SimThread::stir);
  }

  public void note(String event) {
    if (trace.size() == TRACE_LINES) {
      trace.removeFirst();
    }
    long millis = nanos / 1_000_000;
    trace.addLast(
        millis / 1_000 + "." + String.valueOf(1_000 + millis % 1_000).substring(1) + " " + event);
  }

  /** Returns the latest events, one to a line, each behind its time in seconds. */
  public String trace() {
    return String.join("\n", trace);
  }
}
