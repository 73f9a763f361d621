package dev.semel.internal.plan;

import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.join.JoinSpec;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.time.EventTimeSpec;
import dev.semel.internal.window.WindowStep;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lets {@code dev.semel} use what {@code dev.semel.window} keeps to itself. */
public abstract class TimeAccess {
  private static volatile @Nullable TimeAccess installed;

  /** Called as any public class of that package initialises. */
  public static void install(TimeAccess access) {
    installed = access;
  }

  public static TimeAccess get() {
    return Objects.requireNonNull(installed);
  }

  public abstract EventTimeSpec eventTime(Object eventTime);

  public abstract JoinSpec join(Object join);

  /** Returns the step for a public {@code Windows}, which makes public results. */
  public abstract WindowStep step(String name, Object windows, Fold fold, TopicSpec keys);
}
