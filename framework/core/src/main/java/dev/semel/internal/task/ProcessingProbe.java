package dev.semel.internal.task;

import dev.semel.internal.operator.CurrentStep;
import dev.semel.internal.plan.Chain;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What the processing thread is doing, for other threads to see, and their way to ask it to look up
 * from a run. It costs a record one plain write and one plain read, and no look at the clock.
 */
public final class ProcessingProbe {
  /**
   * One batch of work in user code. Each is a new object, so that a watcher can tell them apart.
   */
  public static final class Activity {
    public final Chain chain;
    public final WorkBatch work;

    Activity(Chain chain, WorkBatch work) {
      this.chain = chain;
      this.work = work;
    }
  }

  public final CurrentStep currentStep = new CurrentStep();
  private final AtomicInteger index = new AtomicInteger();
  private volatile @Nullable Activity activity;
  private volatile boolean yieldWanted;

  void begin(Chain chain, WorkBatch work) {
    index.setOpaque(work.from());
    activity = new Activity(chain, work);
  }

  void at(int recordIndex) {
    index.setOpaque(recordIndex);
  }

  void rest() {
    activity = null;
  }

  public @Nullable Activity activity() {
    return activity;
  }

  public int index() {
    return index.getOpaque();
  }

  /** Asks for the current run to end after the record at hand. Any thread. */
  public void requestYield() {
    yieldWanted = true;
  }

  boolean yieldWanted() {
    return yieldWanted;
  }

  public void clearYield() {
    yieldWanted = false;
  }
}
