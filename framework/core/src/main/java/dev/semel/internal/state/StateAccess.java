package dev.semel.internal.state;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lets {@code dev.semel} use what {@code dev.semel.state} keeps to itself. Without a module, Java
 * has no other way to share between two packages and not with their users.
 */
public abstract class StateAccess {
  private static volatile @Nullable StateAccess installed;

  /** Called as the public class {@code State} initialises, so before any instance of it exists. */
  public static void install(StateAccess access) {
    installed = access;
  }

  public static StateAccess get() {
    return Objects.requireNonNull(installed);
  }

  /** Returns what a public {@code State} declares. */
  public abstract StateSpec spec(Object state);

  /** Returns the handle through which user code uses a public {@code State} in one task. */
  public abstract Object handle(Object state, TaskState task);
}
