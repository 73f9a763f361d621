package dev.semel.internal.commit;

import dev.semel.internal.model.TimeStatus;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a {@link Stamp} that hold a partition's time: {@code
 * time=WATERMARK,idle,closed,due}, {@code claim=WATERMARK,fast}, {@code
 * ceiling=TIMESTAMP,TIME,READ} and {@code quiet=MILLIS,WATERMARK,HEARD,woke}. Only the fields and
 * the words that apply are written.
 */
final class TimeFields {
  private static final String NUMBER = "(none|-?\\d{1,18})";
  private static final Pattern TIME = Pattern.compile(" time=" + NUMBER + "((?:,[a-z]+)*)(?: |$)");
  private static final Pattern CLAIM = Pattern.compile(" claim=(-?\\d{1,18})(,fast)?");
  private static final String THREE_NUMBERS = String.join(",", NUMBER, NUMBER, NUMBER);
  private static final Pattern CEILING = Pattern.compile(" ceiling=" + THREE_NUMBERS);
  private static final Pattern QUIET = Pattern.compile(" quiet=" + THREE_NUMBERS + "(,woke)?");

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
            + (ceiling == null
                ? ""
                : " ceiling="
                    + textOf(ceiling.timestamp(), ceiling.lastTime(), ceiling.readMillis()))
            + (quiet == null
                ? ""
                : " quiet="
                    + textOf(quiet.millis(), quiet.target(), quiet.heardMillis())
                    + (quiet.woke() ? ",woke" : ""));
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
        ceiling.find()
            ? new TimeStatus.Ceiling(number(ceiling, 1), number(ceiling, 2), number(ceiling, 3))
            : null,
        quiet.find()
            ? new TimeStatus.Quiet(
                number(quiet, 1), number(quiet, 2), number(quiet, 3), quiet.group(4) != null)
            : null);
  }

  private static String textOf(long time) {
    return time == TimeStatus.NO_TIME ? "none" : Long.toString(time);
  }

  private static String textOf(long first, long second, long third) {
    return textOf(first) + "," + textOf(second) + "," + textOf(third);
  }

  private static long number(Matcher field, int group) {
    String text = field.group(group);
    return text.equals("none") ? TimeStatus.NO_TIME : Long.parseLong(text);
  }
}
