package dev.semel.internal.query;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import java.util.Arrays;
import java.util.TreeMap;

/**
 * Finds a span's entries by reading a changelog, in bounded memory. When it holds too many it gives
 * up the upper end of the span, and if later deletions then leave too few, another pass goes on
 * from there.
 */
final class ChangelogPage {
  private final Span span;
  private final Changes found = new Changes(1);
  private final TreeMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
  private byte[] from;
  private byte[] end;
  private long bytes;

  ChangelogPage(Span span) {
    this.span = span;
    this.from = span.from();
    this.end = span.end();
  }

  void add(InputBatch batch) {
    for (int i = 0; i < batch.size(); i++) {
      byte[] key = requireNonNull(batch.key(i));
      if (Arrays.compareUnsigned(key, from) >= 0 && Arrays.compareUnsigned(key, end) < 0) {
        byte[] value = batch.value(i);
        byte[] earlier = value == null ? entries.remove(key) : entries.put(key, value);
        bytes += (value == null ? 0 : value.length) - (earlier == null ? 0 : earlier.length);
        while (entries.size() > 1
            && (entries.size() > 2 * span.limit() || bytes > 2 * Span.MAX_BYTES)) {
          var last = requireNonNull(entries.pollLastEntry());
          bytes -= last.getValue().length;
          end = last.getKey();
        }
      }
    }
  }

  /** Returns whether the changelog must be read again. */
  boolean endPass() {
    entries.forEach(
        (key, value) -> {
          if (!span.cutShort(found)) {
            found.add(key, value);
          }
        });
    entries.clear();
    bytes = 0;
    from = end;
    end = span.end();
    return !span.cutShort(found) && !Arrays.equals(from, end);
  }

  Changes found() {
    return found;
  }
}
