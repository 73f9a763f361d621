package dev.semel.internal.watermark;

import dev.semel.internal.model.TimeStatus;

/**
 * The rule by which several watermarks make one: the least of those that are open. Once all are
 * closed it is the greatest, so that it does not depend on which closed last.
 */
public final class Watermarks {
  private long leastOpen = Long.MAX_VALUE;
  private long greatest = TimeStatus.NO_TIME;

  public void add(long watermark, boolean closed) {
    greatest = Math.max(greatest, watermark);
    if (!closed) {
      leastOpen = Math.min(leastOpen, watermark);
    }
  }

  public boolean closed() {
    return leastOpen == Long.MAX_VALUE;
  }

  public long watermark() {
    return closed() ? greatest : leastOpen;
  }
}
