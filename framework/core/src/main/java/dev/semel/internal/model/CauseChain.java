package dev.semel.internal.model;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows an exception to its causes. */
public final class CauseChain {
  /** Also ends a chain that loops. */
  private static final int MAX_DEPTH = 16;

  private CauseChain() {}

  /** Returns {@code failure} and then its causes. */
  public static List<Throwable> of(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable t = failure; t != null && chain.size() < MAX_DEPTH; t = t.getCause()) {
      chain.add(t);
    }
    return chain;
  }

  /** Returns the failure, or the first of its causes, that is of this type. */
  public static <T> @Nullable T find(Class<T> type, Throwable failure) {
    for (Throwable cause : of(failure)) {
      if (type.isInstance(cause)) {
        return type.cast(cause);
      }
    }
    return null;
  }

  /** Other JVM languages throw checked exceptions freely, so the failure may be of any class. */
  @SuppressWarnings("unchecked")
  public static <T extends Throwable> void throwAsItIs(Throwable failure) throws T {
    throw (T) failure;
  }
}
