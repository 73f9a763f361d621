package dev.semel.internal.commit;

import dev.semel.internal.model.TimeStatus;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a {@link Stamp} that hold a partition's time: {@code
 * time=WATERMARK,idle,closed,due}, {@code claim=WATERMARK,fast}, {@code ceiling=TIMESTAMP,TIME} and
 * {@code quiet=MILLIS,WATERMARK}. Only the fields and the words that apply are written.
 */
final class TimeFields {
  private static final String WATERMARK = "(none|-?\\d{1,18})";
  private static final Pattern TIME =
      Pattern.compile(" time=" + WATERMARK + "((?:,[a-z]+)*)(?: |$)");
  private static final Pattern CLAIM = Pattern.compile(" claim=(-?\\d{1,18})(,fast)?");
  private static final Pattern CEILING = Pattern.compile(" ceiling=(\\d{1,18}),(\\d{1,18})");
  private static final Pattern QUIET = Pattern.compile(" quiet=(\\d{1,18})," + WATERMARK);

  private TimeFields() {}

  static String encode(TimeStatus time) {
    TimeStatus.Claim claim = time.claim();
    TimeStatus.Ceiling ceiling = time.ceiling();
    TimeStatus.Quiet quiet = time.quiet();
    return time.equals(TimeStatus.NONE)
        ? ""
        : " time="
            + textOf(time.watermark())
            + (time.idle() ? ",idle" : "")
            + (time.closed() ? ",closed" : "")
            + (time.due() ? ",due" : "")
            + (claim == null ? "" : " claim=" + claim.watermark() + (claim.fast() ? ",fast" : ""))
            + (ceiling == null ? "" : " ceiling=" + ceiling.timestamp() + "," + ceiling.firstTime())
            + (quiet == null ? "" : " quiet=" + quiet.millis() + "," + textOf(quiet.target()));
  }

  static TimeStatus decode(@Nullable String fields) {
    Matcher time = TIME.matcher(fields == null ? "" : fields);
    if (!time.find()) {
      return TimeStatus.NONE;
    }
    Matcher claim = CLAIM.matcher(fields);
    Matcher ceiling = CEILING.matcher(fields);
    Matcher quiet = QUIET.matcher(fields);
    List<String> words = List.of(time.group(2).split(",", -1));
    return new TimeStatus(
        number(time, 1),
        words.contains("idle"),
        words.contains("closed"),
        words.contains("due"),
        claim.find() ? new TimeStatus.Claim(number(claim, 1), claim.group(2) != null) : null,
        ceiling.find() ? new TimeStatus.Ceiling(number(ceiling, 1), number(ceiling, 2)) : null,
        quiet.find() ? new TimeStatus.Quiet(number(quiet, 1), number(quiet, 2)) : null);
  }

  private static String textOf(long watermark) {
    return watermark == TimeStatus.NO_TIME ? "none" : Long.toString(watermark);
  }

  private static long number(Matcher field, int group) {
    String text = field.group(group);
    return text.equals("none") ? TimeStatus.NO_TIME : Long.parseLong(text);
  }
}
