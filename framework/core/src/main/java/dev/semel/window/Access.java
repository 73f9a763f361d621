package dev.semel.window;

import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.join.JoinSpec;
import dev.semel.internal.plan.TimeAccess;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.time.EventTimeSpec;
import dev.semel.internal.window.WindowStep;

/** This package's side of {@link TimeAccess}. */
final class Access extends TimeAccess {
  private Access() {}

  static void open() {
    install(new Access());
  }

  @Override
  public EventTimeSpec eventTime(Object eventTime) {
    return ((EventTime<?>) eventTime).spec;
  }

  @Override
  public JoinSpec join(Object join) {
    return ((Join) join).spec;
  }

  @Override
  public WindowStep step(String name, Object windows, Fold fold, TopicSpec keys) {
    Windows given = (Windows) windows;
    return new WindowStep(name, given.spec, given.early, fold, keys, Windowed::new);
  }
}
