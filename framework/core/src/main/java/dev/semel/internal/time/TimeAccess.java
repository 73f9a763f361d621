package dev.semel.internal.time;

import dev.semel.internal.operator.Fold;
import dev.semel.internal.operator.TopicSpec;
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
