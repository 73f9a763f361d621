package dev.semel.internal.plan;

import dev.semel.internal.record.TopicSpec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lets Semel's other modules see what {@code dev.semel} keeps from its users. */
public abstract class PlanAccess {
  private static volatile @Nullable PlanAccess installed;

  /** Called as the public class {@code Pipeline} initialises, so before any instance exists. */
  public static void install(PlanAccess access) {
    installed = access;
  }

  /** For a caller that may be the first to touch the class {@code Pipeline}. */
  public static Plan planOf(Object pipeline) {
    return get().plan(pipeline);
  }

  public static PlanAccess get() {
    return Objects.requireNonNull(installed);
  }

  /** Returns the plan of a public {@code Pipeline}. */
  public abstract Plan plan(Object pipeline);

  /** Returns the name and serdes of a public {@code Topic}. */
  public abstract TopicSpec spec(Object topic);
}
