package dev.semel.internal.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.model.InputBatch;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * All of a record in flight but its value. The value travels beside it, so that a step which
 * changes only the value allocates nothing.
 */
public final class Item {
  private final InputBatch batch;
  private final int index;
  private final byte @Nullable [] sourceKey;
  private final boolean utf8SourceKey;
  private final long timestamp;
  private final Header[] headers;
  private @Nullable Object key;

  Item(
      InputBatch batch,
      int index,
      byte @Nullable [] sourceKey,
      boolean utf8SourceKey,
      @Nullable Object key,
      long timestamp,
      Header[] headers) {
    this.batch = batch;
    this.index = index;
    this.sourceKey = sourceKey;
    this.utf8SourceKey = utf8SourceKey;
    this.key = key;
    this.timestamp = timestamp;
    this.headers = headers;
  }

  public @Nullable Object key() {
    if (key == null && utf8SourceKey && sourceKey != null) {
      key = new String(sourceKey, UTF_8);
    }
    return key;
  }

  /** Returns the key as it was read, or null if there was none or a step has replaced it. */
  byte @Nullable [] sourceKey() {
    return sourceKey;
  }

  /** Returns whether {@link #sourceKey} is the key's UTF-8 form. */
  boolean hasUtf8SourceKey() {
    return utf8SourceKey;
  }

  public long timestamp() {
    return timestamp;
  }

  /** Returns the headers, which the caller must not change. */
  public Header[] headers() {
    return headers;
  }

  /** Returns the batch that holds the record that this one came from. */
  public InputBatch batch() {
    return batch;
  }

  public int index() {
    return index;
  }

  public Item withKey(@Nullable Object newKey) {
    return new Item(batch, index, null, false, newKey, timestamp, headers);
  }

  public Item withTimestamp(long newTimestamp) {
    return new Item(batch, index, sourceKey, utf8SourceKey, key, newTimestamp, headers);
  }

  public Item withHeaders(Header[] newHeaders) {
    return new Item(batch, index, sourceKey, utf8SourceKey, key, timestamp, newHeaders);
  }
}
