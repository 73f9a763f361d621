package dev.semel.internal.admin;

import dev.semel.internal.commit.Pace;
import java.time.Duration;

/**
 * Cuts what a command copies into transactions that commit in time, also under a quota. It goes by
 * a worker's {@link Pace}, but starts small, since a command sends nothing twice. One thread.
 */
public final class PacedCommits {
  private static final long FIRST_BYTES = 16 << 10;

  /** About what Kafka adds to each record. */
  private static final int RECORD_OVERHEAD_BYTES = 16;

  private final Runnable begin;
  private final Runnable commit;
  private final Pace pace;
  private long committedBytes;
  private long openBytes;
  private long begunNanos;

  /** {@code timeout} is how long a transaction may take. */
  public PacedCommits(Duration timeout, Runnable begin, Runnable commit) {
    this.begin = begin;
    this.commit = commit;
    this.pace = new Pace(timeout.toNanos(), System.nanoTime());
  }

  /** Has a record of this size sent within a transaction, and commits that if it is full. */
  public void send(long bytes, Runnable send) {
    if (openBytes == 0) {
      begunNanos = System.nanoTime();
      begin.run();
    }
    send.run();
    openBytes += bytes + RECORD_OVERHEAD_BYTES;
    if (openBytes >= limitBytes()) {
      commit();
    }
  }

  /** Commits the open transaction, if there is one. */
  public void commit() {
    if (openBytes > 0) {
      commit.run();
      long now = System.nanoTime();
      pace.committed(new Pace.Size(openBytes, limitBytes()), now - begunNanos, now);
      committedBytes += openBytes;
      openBytes = 0;
    }
  }

  /** A quota shows only after a burst of some ten seconds' worth, so half of that is safe. */
  private long limitBytes() {
    return Math.min(pace.limitBytes(), Math.max(FIRST_BYTES, committedBytes / 2));
  }
}
