package dev.semel;

import org.jspecify.annotations.Nullable;

/** The two sides of {@link Flow#branch}. Each record goes to exactly one. */
public final class Branches<K, V extends @Nullable Object> {
  private final Flow<K, V> matching;
  private final Flow<K, V> rest;

  Branches(Flow<K, V> matching, Flow<K, V> rest) {
    this.matching = matching;
    this.rest = rest;
  }

  /** Returns the records that passed the test. */
  public Flow<K, V> matching() {
    return matching;
  }

  /** Returns the others. Branch it again for more than two ways. */
  public Flow<K, V> rest() {
    return rest;
  }
}
