package dev.semel.internal.operator;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The step that is running, so that a failure or a hang can be put down to it. The processing
 * thread writes it, without a fence, and any thread may read it.
 */
public final class CurrentStep {
  private final AtomicInteger step = new AtomicInteger();
  private final AtomicInteger released = new AtomicInteger();

  public void enter(int stepId) {
    step.setOpaque(stepId);
  }

  /** Notes that a record which was held back goes on, which is progress. */
  void release() {
    released.setOpaque(released.getPlain() + 1);
  }

  /** Returns a number that changes with each {@link #release}. */
  public int released() {
    return released.getOpaque();
  }

  public int step() {
    return step.getOpaque();
  }
}
