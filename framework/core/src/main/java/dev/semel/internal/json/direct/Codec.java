package dev.semel.internal.json.direct;

import org.jspecify.annotations.Nullable;

/** Reads and writes the plainest JSON of one type. It may decline, and leave anything behind. */
interface Codec {
  /** Reads a value that is not {@code null}, or returns null to decline. */
  @Nullable Object read(Scanner in) throws Throwable;

  /** Returns false to decline. */
  boolean write(Object value, Output out) throws Throwable;

  /** Returns what {@code null} is read as, and a missing argument of a constructor. */
  default @Nullable Object absent() {
    return null;
  }
}
