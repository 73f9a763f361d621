package dev.semel.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.cli.file.DataFile;
import dev.semel.cli.file.Row;
import java.util.function.Consumer;

/** What a pass over the whole file found, to be held against the topic before anything is sent. */
final class Survey {
  /** At least what Kafka adds to a key and value that travel in a batch of their own. */
  private static final int OVERHEAD_BYTES = 100;

  private final DataFile file;
  private long totalBytes;
  private int largestBytes;
  private long largestLine;
  private long keylessRows;
  private long firstKeylessLine;

  private Survey(DataFile file) {
    this.file = file;
  }

  /** Reads every row, and stops at the first fault or the first row that cannot be sent. */
  static Survey of(DataFile file, int maxRequestBytes, Consumer<String> notes) {
    Survey survey = new Survey(file);
    Progress progress = new Progress("Checked", file, notes);
    file.forEach(
        row -> {
          survey.add(row);
          survey.checkSize(maxRequestBytes, "the producer's max.request.size");
          progress.countRow();
        });
    return survey;
  }

  private void add(Row row) {
    String key = row.key();
    int bytes = row.json().getBytes(UTF_8).length + (key == null ? 0 : key.getBytes(UTF_8).length);
    totalBytes += bytes;
    if (bytes > largestBytes) {
      largestBytes = bytes;
      largestLine = row.line();
    }
    if (key == null && keylessRows++ == 0) {
      firstKeylessLine = row.line();
    }
  }

  void checkSize(int limitBytes, String setting) {
    if (largestBytes > 0 && largestBytes + OVERHEAD_BYTES > limitBytes) {
      throw file.faultAt(
          largestLine,
          "the row makes a record of %,d bytes, but %s is %,d. Shorten the row or raise that limit."
              .formatted(largestBytes + OVERHEAD_BYTES, setting, limitBytes));
    }
  }

  void requireKeys(String topic) {
    if (keylessRows > 0) {
      throw file.faultAt(
          firstKeylessLine,
          "the row has no key, which the compacted topic %s needs. Give a --key that is never null."
              .formatted(topic));
    }
  }

  void noteNullKeys(Consumer<String> notes) {
    if (keylessRows > 0) {
      notes.accept(
          "%s: rows whose key is null get no key: %,d of them, the first on line %d."
              .formatted(file.name(), keylessRows, firstKeylessLine));
    }
  }

  long totalBytes() {
    return totalBytes;
  }
}
