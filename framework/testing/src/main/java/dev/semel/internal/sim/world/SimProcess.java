package dev.semel.internal.sim.world;

import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.Scheduler;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A simulated process: threads that die and freeze together. */
public final class SimProcess implements Scheduler {
  /** Unwinds the stack of a thread whose process is killed in the middle of a step. */
  public static final class Killed extends Error {
    private static final long serialVersionUID = 1L;

    Killed() {
      super(null, null, false, false);
    }
  }

  private static final Duration LONGEST_CALL = Duration.ofSeconds(1);

  private final World world;
  private final String name;
  private boolean alive = true;
  private long frozenUntilNanos;
  private long deafUntilNanos;

  public SimProcess(World world, String name) {
    this.world = world;
    this.name = name;
  }

  @Override
  public long nanos() {
    return world.nanos();
  }

  @Override
  public long millis() {
    return world.millis();
  }

  @Override
  public long pipelineMillis() {
    return world.pipelineMillis();
  }

  @Override
  public boolean inputComing() {
    return world.inputComing();
  }

  @Override
  public LoopThread start(String threadName, Loop loop, Consumer<Throwable> onFailure) {
    SimThread thread = new SimThread(world, this, loop, onFailure);
    world.add(thread);
    return thread;
  }

  @Override
  public void awaitMail(Loop loop, long nanos) {
    world.runUntil(() -> !alive || loop.hasMail() || loop.ending(), world.nanos() + nanos);
    proceed();
  }

  @Override
  public <T> CompletableFuture<T> offload(Callable<T> call) {
    try {
      return CompletableFuture.completedFuture(call.call());
    } catch (Exception e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * Waits for the call in real time, so that no other thread has a say in the run, and reports it
   * at a time that the dice pick.
   */
  @Override
  public void watch(
      CompletionStage<?> call,
      long timeoutNanos,
      BiConsumer<@Nullable Object, @Nullable Throwable> listener) {
    CompletableFuture<Runnable> report = new CompletableFuture<>();
    var unused =
        call.whenComplete(
            (result, failure) -> report.complete(() -> listener.accept(result, failure)));
    Runnable none = () -> {};
    world.after(
        world.upTo(Duration.ofNanos(Math.min(timeoutNanos / 2, LONGEST_CALL.toNanos()))),
        report.completeOnTimeout(none, timeoutNanos, TimeUnit.NANOSECONDS).join());
  }

  /** Holds the calling thread alone, as a slow call or an unlucky scheduler would. */
  public void stall(Duration time) {
    world.runUntil(() -> !alive, world.nanos() + time.toNanos());
    proceed();
  }

  /** Returns once the calling thread may go on: never if it is dead, and not while it is frozen. */
  public void proceed() {
    while (alive && frozen()) {
      world.runUntil(() -> !alive, frozenUntilNanos);
    }
    if (!alive) {
      throw new Killed();
    }
  }

  public void freeze(Duration time) {
    frozenUntilNanos = Math.max(frozenUntilNanos, world.nanos() + time.toNanos());
  }

  /** Loses its heartbeats and all news of its group for a while. It goes on working meanwhile. */
  public void deafen(Duration time) {
    deafUntilNanos = Math.max(deafUntilNanos, world.nanos() + time.toNanos());
  }

  public boolean deaf() {
    return deafUntilNanos > world.nanos();
  }

  public void kill() {
    alive = false;
  }

  public boolean alive() {
    return alive;
  }

  public boolean frozen() {
    return frozenUntilNanos > world.nanos();
  }

  long frozenUntilNanos() {
    return frozenUntilNanos;
  }

  @Override
  public String toString() {
    return name;
  }
}
