package dev.semel.internal.commit;

import dev.semel.SemelException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a committed offset, which tells whose epoch committed it. It reads {@code semel/1
 * writer=W run=R epoch=N changelog=ID:OFFSET}. A reader ignores further fields, so they can be
 * added within a format.
 *
 * @param writer the worker's {@code transactional.id}
 * @param run differs for each start of a worker, which may repeat both writer and epoch
 * @param changelogId the topic id of the task's changelog, or zero if it has none
 * @param changelogReach an offset that the task's changelog must reach, or it has lost records
 */
public record Stamp(String writer, String run, long epoch, Uuid changelogId, long changelogReach) {
  private static final int FORMAT = 1;
  private static final Pattern ANY_FORMAT = Pattern.compile("semel/(\\d{1,9}) .*", Pattern.DOTALL);
  private static final Pattern FIELDS =
      Pattern.compile(
          "semel/1 writer=(\\S+) run=(\\S+) epoch=(\\d{1,18}) changelog=([\\w-]{22}):(\\d{1,18})( .*)?");

  /** Returns the stamp of a task that vouches for no changelog. */
  public static Stamp of(String writer, String run, long epoch) {
    return new Stamp(writer, run, epoch, Uuid.ZERO_UUID, 0);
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
        + changelogReach;
  }

  public Stamp reaching(Uuid changelog, long offset) {
    return new Stamp(writer, run, epoch, changelog, offset);
  }

  /** Returns null for metadata that is not a stamp, as when an operator has set the offset. */
  public static @Nullable Stamp decode(String metadata) {
    Matcher format = ANY_FORMAT.matcher(metadata);
    if (format.matches() && Integer.parseInt(format.group(1)) > FORMAT) {
      throw new SemelException(
          ("The group's offsets were committed by a newer Semel, in format %s; this one knows"
                  + " format %d. Run the newer version.")
              .formatted(format.group(1), FORMAT));
    }
    Matcher fields = FIELDS.matcher(metadata);
    return fields.matches()
        ? new Stamp(
            fields.group(1),
            fields.group(2),
            Long.parseLong(fields.group(3)),
            Uuid.fromString(fields.group(4)),
            Long.parseLong(fields.group(5)))
        : null;
  }
}
