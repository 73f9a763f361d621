package dev.semel.internal.operator;

import dev.semel.internal.model.PendingRecord;

/** A pending record in a {@link PendingRecords}. */
public final class Waiter {
  public final Segment segment;
  public final PendingRecord pendingRecord;

  /** Its position, at which later steps must not fire while it waits. */
  public final long hold;

  /** The least hold of its own and of those behind it, which cannot go on before it does. */
  long urgency;

  /** How many of its attempts have failed. */
  int attempts;

  /** When the next may begin. */
  long dueMillis;

  /** Its next attempt waits until it is committed. */
  boolean uncommitted;

  /** Its next attempt is under way, or will be without further ado. */
  boolean scheduled;

  long serial;
  int slot;
  int bytes;

  /** It was in a batch that failed, so its calls are made for it alone. */
  public boolean alone;

  public Waiter(Segment segment, PendingRecord pendingRecord, long hold) {
    this.segment = segment;
    this.pendingRecord = pendingRecord;
    this.hold = hold;
    this.urgency = hold;
  }

  /** Has its first attempt wait for the commit that stores it. */
  public Waiter onceCommitted() {
    uncommitted = true;
    return this;
  }

  public int attempts() {
    return attempts;
  }

  /** Says what is waited for, and quotes no key or value. */
  @Override
  public String toString() {
    return "waits for %s, in attempt %d at the %s"
        .formatted(
            pendingRecord.origin() == null
                ? "a timer, a window or a result"
                : "the record at " + pendingRecord.origin(),
            attempts + 1,
            segment.name);
  }
}
