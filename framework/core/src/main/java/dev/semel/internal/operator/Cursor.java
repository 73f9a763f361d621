package dev.semel.internal.operator;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The step that is running, so that a failure or a hang can be put down to it. The processing
 * thread writes it, without a fence, and any thread may read it.
 */
public final class Cursor {
  private final AtomicInteger step = new AtomicInteger();

  public void enter(int stepId) {
    step.setOpaque(stepId);
  }

  public int step() {
    return step.getOpaque();
  }
}
