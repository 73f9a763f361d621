package dev.semel.internal.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Origin;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Letter;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.model.Timeliness;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * All of a record in flight but its value. The value travels beside it, so that a step which
 * changes only the value allocates nothing.
 */
public final class Item {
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
  private @Nullable Letter letter;
  private long position = Segment.NO_HOLD;
  private @Nullable Straggler straggler;

  private Item(
      @Nullable InputBatch batch, int index, byte @Nullable [] sourceKey, boolean utf8SourceKey) {
    this.batch = batch;
    this.index = index;
    this.sourceKey = sourceKey;
    this.utf8SourceKey = utf8SourceKey;
  }

  /** Returns the item of a record that was read. */
  public static Item read(
      TopicSpec topic, InputBatch batch, int index, long timestamp, long eventTime, int lane) {
    Item item = new Item(batch, index, batch.key(index), topic.utf8Keys());
    item.headers = batch.headers(index);
    item.timestamp = timestamp;
    item.eventTime = eventTime;
    item.lane = lane;
    // The serde gets a copy of its own: a byte[] key would otherwise let user code rename state.
    item.key = topic.utf8Keys() ? null : topic.decodeKey(item.headers, batch.key(index));
    return item;
  }

  /** Returns the item of a result that no one record made, for a key of {@code topic}. */
  public static Item made(TopicSpec topic, byte[] key, Header[] headers, long eventTime) {
    Item item = new Item(null, 0, key, topic.utf8Keys());
    item.eventTime = eventTime;
    item.headers = headers;
    item.key = topic.utf8Keys() ? null : topic.decodeKey(headers, key.clone());
    return item;
  }

  /** Returns the item of a letter that enters its segment again, with a key of {@code topic}. */
  public static Item resumed(TopicSpec topic, Letter letter, long position) {
    byte[] key = letter.key();
    Item item = new Item(null, 0, key, topic.utf8Keys());
    item.letter = letter;
    item.headers = letter.headers();
    item.timestamp = letter.timestamp();
    item.eventTime = letter.eventTime();
    item.placed(position, Straggler.of(letter));
    item.lane = letter.lane();
    item.key = topic.utf8Keys() || key == null ? null : topic.decodeKey(item.headers, key.clone());
    return item;
  }

  Item inLane(int newLane) {
    lane = newLane;
    return this;
  }

  /** Completes an item that has just been made. */
  public Item placed(long newPosition, @Nullable Straggler newStraggler) {
    position = newPosition;
    straggler = newStraggler;
    return this;
  }

  /**
   * Returns its place among the task's firings. If nothing waited, those at lower positions would
   * come before it, and the others after it.
   */
  public long position() {
    return position;
  }

  public @Nullable Straggler straggler() {
    return straggler;
  }

  public @Nullable Timeliness timeliness() {
    return straggler == null ? null : straggler.timeliness();
  }

  /** Returns the watermark that it is judged by, or {@link TimeStatus#NO_TIME} if it is on time. */
  public long watermark() {
    return straggler == null ? TimeStatus.NO_TIME : straggler.timeliness().watermark();
  }

  public boolean behind() {
    return eventTime < watermark();
  }

  /** Returns where the record that this one came from was read, if there is one. */
  public @Nullable Origin origin() {
    return batch != null ? batch.origin(index) : letter != null ? letter.origin() : null;
  }

  /** Returns the letter that this one came from, if there is one. */
  public @Nullable Letter letter() {
    return letter;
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

  public Item withKey(@Nullable Object newKey) {
    Item item = copy(null, false);
    item.key = newKey;
    return item;
  }

  public Item withTimestamp(long newTimestamp) {
    Item item = copy(sourceKey, utf8SourceKey);
    item.timestamp = newTimestamp;
    return item;
  }

  public Item withHeaders(Header[] newHeaders) {
    Item item = copy(sourceKey, utf8SourceKey);
    item.headers = newHeaders;
    return item;
  }

  private Item copy(byte @Nullable [] newSourceKey, boolean utf8) {
    Item item = new Item(batch, index, newSourceKey, utf8);
    item.timestamp = timestamp;
    item.headers = headers;
    item.key = key;
    item.letter = letter;
    item.eventTime = eventTime;
    item.lane = lane;
    return item.placed(position, straggler);
  }
}
