package dev.semel.internal.watermark;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a task's stamps say of its event time to the tasks of other stages. The fields read {@code
 * next=TIME}, and for each shuffle {@code sent=SHUFFLE,TENURE,WATERMARK,TOLD} followed by any
 * number of {@code ,PARTITION:MILLIS_AFTER_TOLD}. Immutable.
 *
 * @param nextMillis the earliest event time that anything in the task waits for, or {@link #NEVER}
 * @param promises by the id of their shuffles
 */
public record Outlook(long nextMillis, Map<String, Promise> promises) {
  public static final long NEVER = Long.MAX_VALUE;
  public static final Outlook NONE = new Outlook(NEVER, Map.of());

  private static final Pattern NEXT = Pattern.compile(" next=(-?\\d{1,18})(?= |$)");
  private static final Pattern SENT =
      Pattern.compile(
          " sent=([0-9a-f]{1,8}),([0-9a-f]{1,16}),(-?\\d{1,18}),(-?\\d{1,18})([\\d,:]*)");
  private static final Pattern TOLD_SINCE = Pattern.compile(",(\\d{1,9}):(\\d{1,18})");

  public String encode() {
    StringBuilder fields = new StringBuilder(nextMillis == NEVER ? "" : " next=" + nextMillis);
    new TreeMap<>(promises)
        .forEach(
            (id, promise) -> {
              fields.append(" sent=" + id + "," + Long.toHexString(promise.tenure()));
              fields.append("," + promise.watermark() + "," + promise.toldAll());
              new TreeMap<>(promise.toldSince())
                  .forEach(
                      (partition, told) ->
                          fields.append("," + partition + ":" + (told - promise.toldAll())));
            });
    return fields.toString();
  }

  /** Reads an offset's metadata, if there is any. */
  public static Outlook decode(@Nullable String metadata) {
    if (metadata == null) {
      return NONE;
    }
    Map<String, Promise> promises = new HashMap<>();
    for (Matcher sent = SENT.matcher(metadata); sent.find(); ) {
      long toldAll = Long.parseLong(sent.group(4));
      Map<Integer, Long> toldSince = new HashMap<>();
      for (Matcher one = TOLD_SINCE.matcher(sent.group(5)); one.find(); ) {
        toldSince.put(Integer.parseInt(one.group(1)), toldAll + Long.parseLong(one.group(2)));
      }
      long tenure = Long.parseUnsignedLong(sent.group(2), 16);
      promises.put(
          sent.group(1), new Promise(tenure, Long.parseLong(sent.group(3)), toldAll, toldSince));
    }
    Matcher next = NEXT.matcher(metadata);
    return new Outlook(next.find() ? Long.parseLong(next.group(1)) : NEVER, promises);
  }
}
