package dev.semel.internal.runtime;

import dev.semel.internal.operator.CurrentStep;
import dev.semel.internal.plan.Chain;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What the processing thread is doing, for other threads to see, and their way to ask it to look up
 * from a run. It costs a record one plain write and one plain read, and no look at the clock.
 */
final class ProcessingProbe {
  /**
   * One batch of work in user code. Each is a new object, so that a watcher can tell them apart.
   */
  static final class Activity {
    final Chain chain;
    final WorkBatch work;

    Activity(Chain chain, WorkBatch work) {
      this.chain = chain;
      this.work = work;
    }
  }

  final CurrentStep currentStep = new CurrentStep();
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

  @Nullable Activity activity() {
    return activity;
  }

  int index() {
    return index.getOpaque();
  }

  /** Asks for the current run to end after the record at hand. Any thread. */
  void requestYield() {
    yieldWanted = true;
  }

  boolean yieldWanted() {
    return yieldWanted;
  }

  void clearYield() {
    yieldWanted = false;
  }
}
