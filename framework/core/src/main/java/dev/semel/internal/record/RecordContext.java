package dev.semel.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Origin;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * All of a record in flight but its value. The value travels beside it, so that a step which
 * changes only the value allocates nothing.
 */
public final class RecordContext {
  /** The position of what has no event time. */
  public static final long NO_POSITION = Long.MAX_VALUE;

  /** See {@link #redrivenAt}. */
  public static final int NOT_REDRIVEN = -1;

  public static final Header[] NO_HEADERS = {};

  /** Leaves the timestamp to the moment of sending. */
  public static final long NO_TIMESTAMP = -1;

  private final @Nullable InputBatch batch;
  private final int index;
  private final byte @Nullable [] sourceKey;
  private final boolean utf8SourceKey;
  private long timestamp = NO_TIMESTAMP;
  private Header[] headers = NO_HEADERS;
  private @Nullable Object key;
  private long eventTime = TimeStatus.NO_TIME;
  private int lane;
  private @Nullable PendingRecord pendingRecord;
  private int redrivenAt = NOT_REDRIVEN;
  private long position = NO_POSITION;
  private @Nullable OutOfOrder outOfOrder;

  private RecordContext(
      @Nullable InputBatch batch, int index, byte @Nullable [] sourceKey, boolean utf8SourceKey) {
    this.batch = batch;
    this.index = index;
    this.sourceKey = sourceKey;
    this.utf8SourceKey = utf8SourceKey;
  }

  /** Returns the context of a record that was read. */
  public static RecordContext read(
      TopicSpec topic, InputBatch batch, int index, long timestamp, long eventTime, int lane) {
    RecordContext record = new RecordContext(batch, index, batch.key(index), topic.utf8Keys());
    record.headers = batch.headers(index);
    record.timestamp = timestamp;
    record.eventTime = eventTime;
    record.lane = lane;
    // The serde gets a copy of its own: a byte[] key would otherwise let user code rename state.
    record.key = topic.utf8Keys() ? null : topic.decodeKey(record.headers, batch.key(index));
    return record;
  }

  /** Returns the context of a result that no one record made, for a key of {@code topic}. */
  public static RecordContext made(TopicSpec topic, byte[] key, Header[] headers, long eventTime) {
    RecordContext record = new RecordContext(null, 0, key, topic.utf8Keys());
    record.eventTime = eventTime;
    record.headers = headers;
    record.key = topic.utf8Keys() ? null : topic.decodeKey(headers, key.clone());
    return record;
  }

  /**
   * Returns the context of a pending record that enters its segment again, with a key of {@code
   * topic}.
   */
  public static RecordContext resumed(TopicSpec topic, PendingRecord pendingRecord, long position) {
    byte[] key = pendingRecord.key();
    RecordContext record = new RecordContext(null, 0, key, topic.utf8Keys());
    record.pendingRecord = pendingRecord;
    record.headers = pendingRecord.headers();
    record.timestamp = pendingRecord.timestamp();
    record.eventTime = pendingRecord.eventTime();
    record.placed(position, OutOfOrder.of(pendingRecord));
    record.lane = pendingRecord.lane();
    record.key =
        topic.utf8Keys() || key == null ? null : topic.decodeKey(record.headers, key.clone());
    return record;
  }

  public RecordContext inLane(int newLane) {
    lane = newLane;
    return this;
  }

  public RecordContext ofRedrive(int step) {
    redrivenAt = step;
    return this;
  }

  /** Returns the window, sort or join that has made it of a dead letter, if any has. */
  public int redrivenAt() {
    return redrivenAt;
  }

  /** Completes a context that has just been made. */
  public RecordContext placed(long newPosition, @Nullable OutOfOrder newOutOfOrder) {
    position = newPosition;
    outOfOrder = newOutOfOrder;
    return this;
  }

  /**
   * Returns its place among the task's firings. If nothing waited, those at lower positions would
   * come before it, and the others after it.
   */
  public long position() {
    return position;
  }

  public @Nullable OutOfOrder outOfOrder() {
    return outOfOrder;
  }

  public @Nullable Timeliness timeliness() {
    return outOfOrder == null ? null : outOfOrder.timeliness();
  }

  /** Returns the watermark that it is judged by, or {@link TimeStatus#NO_TIME} if it is on time. */
  public long watermark() {
    return outOfOrder == null ? TimeStatus.NO_TIME : outOfOrder.timeliness().watermark();
  }

  public boolean behind() {
    return eventTime < watermark();
  }

  /** Returns where the record that this one came from was read, if there is one. */
  public @Nullable Origin origin() {
    return batch != null
        ? batch.origin(index)
        : pendingRecord != null ? pendingRecord.origin() : null;
  }

  /** Returns the pending record that this one came from, if there is one. */
  public @Nullable PendingRecord pendingRecord() {
    return pendingRecord;
  }

  public @Nullable Object key() {
    if (key == null && utf8SourceKey && sourceKey != null) {
      key = new String(sourceKey, UTF_8);
    }
    return key;
  }

  /** Returns the key as it was read, or null if there was none or a step has replaced it. */
  public byte @Nullable [] sourceKey() {
    return sourceKey;
  }

  /** Returns the key as {@code topic} has it. Its serde may add to the headers. */
  public byte @Nullable [] keyFor(TopicSpec topic, Headers editable) {
    return topic.utf8Keys() && utf8SourceKey ? sourceKey : topic.encodeKey(editable, key());
  }

  public long timestamp() {
    return timestamp;
  }

  /** Returns {@link TimeStatus#NO_TIME} in a flow without event time. */
  public long eventTime() {
    return eventTime;
  }

  /** Returns the partition that it came from, before any shuffle. Order holds within one. */
  public int lane() {
    return lane;
  }

  /** Returns the headers, which the caller must not change. */
  public Header[] headers() {
    return headers;
  }

  /** Returns the batch that holds the record that this one came from, if there is one. */
  public @Nullable InputBatch batch() {
    return batch;
  }

  public int index() {
    return index;
  }

  public RecordContext withKey(@Nullable Object newKey) {
    RecordContext record = copy(null, false);
    record.key = newKey;
    return record;
  }

  public RecordContext withTimestamp(long newTimestamp) {
    RecordContext record = copy(sourceKey, utf8SourceKey);
    record.timestamp = newTimestamp;
    return record;
  }

  public RecordContext withHeaders(Header[] newHeaders) {
    RecordContext record = copy(sourceKey, utf8SourceKey);
    record.headers = newHeaders;
    return record;
  }

  private RecordContext copy(byte @Nullable [] newSourceKey, boolean utf8) {
    RecordContext record = new RecordContext(batch, index, newSourceKey, utf8);
    record.timestamp = timestamp;
    record.headers = headers;
    record.key = key;
    record.pendingRecord = pendingRecord;
    record.redrivenAt = redrivenAt;
    record.eventTime = eventTime;
    record.lane = lane;
    return record.placed(position, outOfOrder);
  }
}
