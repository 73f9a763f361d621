package dev.semel.internal.window;

/** Finds a time's frame, and remembers the last, since a calendar is slow to ask. One thread. */
public final class FrameFinder {
  private final WindowSpec.Framed frames;
  private long start;
  private long end;

  public FrameFinder(WindowSpec.Framed frames) {
    this.frames = frames;
  }

  public long startOf(long time) {
    if (time < start || time >= end) {
      start = frames.frameStart(time);
      end = frames.frameEnd(start);
    }
    return start;
  }

  public long endOf(long time) {
    startOf(time);
    return end;
  }
}
