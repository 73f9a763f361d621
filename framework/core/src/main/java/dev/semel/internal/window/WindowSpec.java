package dev.semel.internal.window;

import dev.semel.internal.state.StateKind;
import java.nio.ByteBuffer;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.util.Arrays;
import java.util.Locale;

/** How records are grouped in time. */
public sealed interface WindowSpec {
  /** Says what the stored state means, so that another shape is not taken for it. */
  StateKind kind();

  boolean needsMerge();

  /** Time is cut into frames. A window is the frames that end with one of them. */
  sealed interface Framed extends WindowSpec {
    long frameStart(long time);

    long frameEnd(long start);

    int framesPerWindow();

    @Override
    default boolean needsMerge() {
      return framesPerWindow() > 1;
    }
  }

  /** Frames of one length, from the start of 1970 in UTC. */
  record Fixed(long frameMillis, int framesPerWindow) implements Framed {
    @Override
    public long frameStart(long time) {
      return time - Math.floorMod(time, frameMillis);
    }

    @Override
    public long frameEnd(long start) {
      return start + frameMillis;
    }

    @Override
    public StateKind kind() {
      return new StateKind.Frames(
          frameMillis * framesPerWindow + " ms every " + frameMillis + " ms");
    }
  }

  /** Days, weeks or months. {@code firstDay} matters to weeks alone. */
  record Calendar(ChronoUnit unit, DayOfWeek firstDay, ZoneId zone) implements Framed {
    @Override
    public long frameStart(long time) {
      LocalDate first = firstDateOf(LocalDate.ofInstant(Instant.ofEpochMilli(time), zone));
      // Where clocks go back across midnight, a date comes again after the next has begun.
      long end = startOf(first.plus(1, unit));
      return time < end ? startOf(first) : end;
    }

    @Override
    public long frameEnd(long start) {
      return startOf(
          firstDateOf(LocalDate.ofInstant(Instant.ofEpochMilli(start), zone)).plus(1, unit));
    }

    private LocalDate firstDateOf(LocalDate date) {
      return unit == ChronoUnit.MONTHS
          ? date.withDayOfMonth(1)
          : unit == ChronoUnit.WEEKS ? date.with(TemporalAdjusters.previousOrSame(firstDay)) : date;
    }

    private long startOf(LocalDate date) {
      return date.atStartOfDay(zone).toInstant().toEpochMilli();
    }

    @Override
    public int framesPerWindow() {
      return 1;
    }

    @Override
    public StateKind kind() {
      String from = unit == ChronoUnit.WEEKS ? " from " + firstDay : "";
      return new StateKind.Frames(
          (unit.name() + from).toLowerCase(Locale.ROOT) + " in " + zone.getId());
    }
  }

  /** The windows of one length that end with a record, or begin just after one. */
  record Sliding(long sizeMillis) implements WindowSpec {
    @Override
    public boolean needsMerge() {
      return true;
    }

    @Override
    public StateKind kind() {
      return new StateKind.Sliding(sizeMillis);
    }
  }

  /** Records that are at most a gap apart. */
  record Session(long gapMillis) implements WindowSpec {
    /**
     * Returns a part of a session apart from its last time: its first time, then its accumulator.
     */
    public static byte[] part(long first, byte[] accumulator) {
      return ByteBuffer.allocate(Long.BYTES + accumulator.length)
          .putLong(first)
          .put(accumulator)
          .array();
    }

    static long firstOf(byte[] part) {
      return ByteBuffer.wrap(part).getLong();
    }

    static byte[] accumulatorOf(byte[] part) {
      return Arrays.copyOfRange(part, Long.BYTES, part.length);
    }

    @Override
    public boolean needsMerge() {
      return true;
    }

    @Override
    public StateKind kind() {
      return new StateKind.Sessions(gapMillis);
    }
  }
}
