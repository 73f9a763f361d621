package dev.semel.internal.model;

import static java.util.Objects.requireNonNull;

import dev.semel.BadRecordException;
import dev.semel.Origin;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Lets the runtime make a {@link BadRecordException}, whose constructor is not for authors. */
public final class BadRecords {
  /** That constructor. */
  @FunctionalInterface
  public interface Maker {
    BadRecordException make(
        String message,
        @Nullable Origin origin,
        String step,
        boolean thrownByUserCode,
        Throwable cause);
  }

  private static volatile @Nullable Maker installed;

  private BadRecords() {}

  /** Called as the exception's class initialises. */
  public static void install(Maker maker) {
    installed = maker;
  }

  public static Maker maker() {
    try {
      MethodHandles.lookup().ensureInitialized(BadRecordException.class);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return requireNonNull(installed);
  }
}
