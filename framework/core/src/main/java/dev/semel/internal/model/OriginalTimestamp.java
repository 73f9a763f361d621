package dev.semel.internal.model;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * The header that has a record's timestamp, in decimal milliseconds, when the record was too old
 * for its topic and so is dated at its sending. A reader takes it off again, so steps see the
 * record as it was.
 */
public final class OriginalTimestamp {
  public static final String HEADER = "semel.original-timestamp";

  static final long NONE = -1;

  private OriginalTimestamp() {}

  /** Returns the headers with this one at their end. */
  public static Header[] add(Header[] headers, long timestamp) {
    Header[] more = Arrays.copyOf(headers, headers.length + 1);
    more[headers.length] = new RecordHeader(HEADER, Long.toString(timestamp).getBytes(US_ASCII));
    return more;
  }

  /** Returns {@link #NONE} for any other header, and for one that holds no timestamp. */
  static long in(Header header) {
    if (!header.key().equals(HEADER) || header.value() == null) {
      return NONE;
    }
    try {
      return Math.max(NONE, Long.parseLong(new String(header.value(), US_ASCII)));
    } catch (NumberFormatException e) {
      return NONE;
    }
  }
}
