package dev.semel.internal.sim.world;

import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.Scheduler;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One loop's turn on the simulated processor. */
final class SimThread implements Scheduler.LoopThread {
  private static final long IDLE_POLLS_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

  private final World world;
  private final SimProcess process;
  private final Loop loop;
  private final Consumer<Throwable> onFailure;
  private long sleepUntilNanos;
  private long blockedUntilNanos;
  private long idleUntilNanos;
  private boolean inStep;
  private boolean closed;

  SimThread(World world, SimProcess process, Loop loop, Consumer<Throwable> onFailure) {
    this.world = world;
    this.process = process;
    this.loop = loop;
    this.onFailure = onFailure;
  }

  boolean gone() {
    return closed || !process.alive();
  }

  /**
   * As on a real thread, mail ends a sleep but not a poll. Polls that would find nothing are
   * skipped, since they would be most of all steps.
   */
  long dueNanos() {
    if (inStep) {
      return Long.MAX_VALUE;
    }
    long asleep = loop.hasMail() || loop.ending() ? 0 : Math.max(sleepUntilNanos, idleUntilNanos);
    return Math.max(process.frozenUntilNanos(), Math.max(asleep, blockedUntilNanos));
  }

  void blockUntil(long nanos) {
    blockedUntilNanos = nanos;
    idleUntilNanos = nanos + IDLE_POLLS_NANOS;
  }

  void stir() {
    blockedUntilNanos = 0;
    idleUntilNanos = 0;
  }

  void step() {
    inStep = true;
    idleUntilNanos = 0;
    try {
      if (loop.ending()) {
        closed = true;
        loop.close();
      } else {
        long sleep = loop.step();
        sleepUntilNanos = world.nanos() + sleep;
      }
    } catch (Throwable e) {
      // What a killed process throws is only its stack unwinding.
      if (process.alive()) {
        loop.end();
        onFailure.accept(e);
      }
    } finally {
      inStep = false;
    }
  }

  @Override
  public boolean join(long deadlineNanos) {
    return world.runUntil(this::gone, deadlineNanos);
  }

  @Override
  public void interrupt() {}

  @Override
  public boolean isCurrent() {
    return inStep;
  }

  @Override
  public StackTraceElement[] stack() {
    return new StackTraceElement[0];
  }
}
