package dev.semel.internal.commit;

import dev.semel.internal.model.Formats;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.TimeStatus;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a committed offset, which tells whose epoch committed it. It reads {@code semel/1
 * writer=W run=R epoch=N changelog=ID:OFFSET}, and then the {@link TimeFields}; then {@code
 * unfinished=OFFSET} if it is set, and {@code redriven=OFFSET}, {@code dead=THOUSANDTHS}, {@code
 * state=ID} and {@code row=ROW} unless they are zero. A reader ignores further fields, so they can
 * be added within a format.
 *
 * @param writer the worker's {@code transactional.id}
 * @param run differs for each start of a worker, which may repeat both writer and epoch
 * @param changelogId the topic id of the task's changelog, or zero if it has none
 * @param changelogReach an offset that the task's changelog must reach, or it has lost records
 * @param time of the one partition that the offset is for
 * @param unfinished that partition's first record that still waits for a call or a retry, where a
 *     later stage needs to know; else {@link #NONE_UNFINISHED}
 * @param redriven the next offset of the redrive topic for the task
 * @param deadThousandths how far the task's dead letters are beyond their share
 * @param newestState the highest id among the states of the writer's pipeline, or 0
 * @param row see {@link Position}
 */
public record Stamp(
    String writer,
    String run,
    long epoch,
    Uuid changelogId,
    long changelogReach,
    TimeStatus time,
    long unfinished,
    long redriven,
    long deadThousandths,
    int newestState,
    int row) {
  public static final long NONE_UNFINISHED = Long.MAX_VALUE;

  /** The broker's default {@code offset.metadata.max.bytes}. */
  public static final int MAX_CHARS = 4_096;

  private static final int FORMAT = 1;
  private static final Pattern ANY_FORMAT = Pattern.compile("semel/(\\d{1,9}) .*", Pattern.DOTALL);
  private static final Pattern FIELDS =
      Pattern.compile(
          "semel/1 writer=(\\S+) run=(\\S+) epoch=(\\d{1,18}) changelog=([\\w-]{22}):(\\d{1,18})( .*)?");

  private static final Pattern UNFINISHED = Pattern.compile(" unfinished=(\\d{1,18})");
  private static final Pattern REDRIVEN = Pattern.compile(" redriven=(\\d{1,18})");
  private static final Pattern DEAD = Pattern.compile(" dead=(-?\\d{1,18})");
  private static final Pattern STATE = Pattern.compile(" state=(\\d{1,5})");
  private static final Pattern ROW = Pattern.compile(" row=(\\d{1,9})");

  /** Returns the stamp of a task that vouches for no changelog. */
  public static Stamp of(String writer, String run, long epoch) {
    return new Stamp(
        writer, run, epoch, Uuid.ZERO_UUID, 0, TimeStatus.NONE, NONE_UNFINISHED, 0, 0, 0, 0);
  }

  /** Returns a hash of a topic's name, since the broker takes only four kilobytes of metadata. */
  public static String idOf(String topic) {
    return Integer.toHexString(Utils.murmur2(Utils.utf8(topic)));
  }

  public String encode() {
    return "semel/"
        + FORMAT
        + " writer="
        + writer
        + " run="
        + run
        + " epoch="
        + epoch
        + " changelog="
        + changelogId
        + ":"
        + changelogReach
        + TimeFields.encode(time)
        + (unfinished == NONE_UNFINISHED ? "" : " unfinished=" + unfinished)
        + (redriven == 0 ? "" : " redriven=" + redriven)
        + (deadThousandths == 0 ? "" : " dead=" + deadThousandths)
        + (newestState == 0 ? "" : " state=" + newestState)
        + (row == 0 ? "" : " row=" + row);
  }

  public Stamp with(TimeStatus status) {
    Draft draft = new Draft(this);
    draft.time = status;
    return draft.stamp();
  }

  public Stamp withUnfinished(long offset) {
    Draft draft = new Draft(this);
    draft.unfinished = offset;
    return draft.stamp();
  }

  public Stamp withDeadLetters(long nextRedrive, long thousandths) {
    Draft draft = new Draft(this);
    draft.redriven = nextRedrive;
    draft.deadThousandths = thousandths;
    return draft.stamp();
  }

  public Stamp withNewestState(int id) {
    Draft draft = new Draft(this);
    draft.newestState = id;
    return draft.stamp();
  }

  public Stamp atRow(int next) {
    Draft draft = new Draft(this);
    draft.row = next;
    return draft.stamp();
  }

  /** Returns where a task goes on from a committed offset. */
  public static Position positionOf(OffsetAndMetadata offset) {
    Stamp stamp = decode(offset.metadata());
    return Position.of(offset).atRow(stamp == null ? 0 : stamp.row);
  }

  private static long decodeNumber(Pattern field, @Nullable String rest, long otherwise) {
    Matcher number = field.matcher(rest == null ? "" : rest);
    return number.find() ? Long.parseLong(number.group(1)) : otherwise;
  }

  /** Returns whether the task of this offset has taken all of its redrives below {@code end}. */
  public static boolean hasRedriven(OffsetAndMetadata offset, long end) {
    Stamp stamp = decode(offset.metadata());
    return end == 0 || (stamp != null && stamp.redriven >= end);
  }

  /** Returns the offset below which all records have been through their stage. */
  public static long finished(@Nullable OffsetAndMetadata offset) {
    if (offset == null) {
      return 0;
    }
    Stamp stamp = decode(offset.metadata());
    return Math.min(offset.offset(), stamp == null ? NONE_UNFINISHED : stamp.unfinished);
  }

  /** Returns what an offset, if there is one, says of time. */
  public static TimeStatus timeOf(@Nullable OffsetAndMetadata offset) {
    Stamp stamp = offset == null ? null : decode(offset.metadata());
    return stamp == null ? TimeStatus.NONE : stamp.time;
  }

  public Stamp reaching(Uuid changelog, long offset) {
    Draft draft = new Draft(this);
    draft.changelogId = changelog;
    draft.changelogReach = offset;
    return draft.stamp();
  }

  /** Returns null for metadata that is not a stamp, as when an operator has set the offset. */
  public static @Nullable Stamp decode(String metadata) {
    Matcher format = ANY_FORMAT.matcher(metadata);
    if (format.matches()) {
      Formats.checkKnown(
          "The metadata of the group's offsets", Integer.parseInt(format.group(1)), FORMAT);
    }
    Matcher fields = FIELDS.matcher(metadata);
    return fields.matches()
        ? new Stamp(
            fields.group(1),
            fields.group(2),
            Long.parseLong(fields.group(3)),
            Uuid.fromString(fields.group(4)),
            Long.parseLong(fields.group(5)),
            TimeFields.decode(fields.group(6)),
            decodeNumber(UNFINISHED, fields.group(6), NONE_UNFINISHED),
            decodeNumber(REDRIVEN, fields.group(6), 0),
            decodeNumber(DEAD, fields.group(6), 0),
            (int) decodeNumber(STATE, fields.group(6), 0),
            (int) decodeNumber(ROW, fields.group(6), 0))
        : null;
  }

  /** A copy of a stamp, for changing some of its fields. */
  private static final class Draft {
    private final Stamp of;
    Uuid changelogId;
    long changelogReach;
    TimeStatus time;
    long unfinished;
    long redriven;
    long deadThousandths;
    int newestState;
    int row;

    Draft(Stamp of) {
      this.of = of;
      changelogId = of.changelogId;
      changelogReach = of.changelogReach;
      time = of.time;
      unfinished = of.unfinished;
      redriven = of.redriven;
      deadThousandths = of.deadThousandths;
      newestState = of.newestState;
      row = of.row;
    }

    Stamp stamp() {
      return new Stamp(
          of.writer,
          of.run,
          of.epoch,
          changelogId,
          changelogReach,
          time,
          unfinished,
          redriven,
          deadThousandths,
          newestState,
          row);
    }
  }
}
