package dev.semel.internal.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.state.Cells;
import dev.semel.internal.watermark.Promise;
import dev.semel.internal.watermark.Watermarks;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The watermark of each task that sends to one partition of a shuffle. They are state, since each
 * is told only once. A sending stage has two cells. One has each task's greatest watermark, and
 * whether it is closed. The other has the tenure and the watermark of each task's last word, for
 * its promises.
 *
 * <p>A rescale of the sender gives other keys to each of its tasks, so what they have told no
 * longer holds. Each generation therefore has cells of its own. Every task tells its watermark as
 * it starts.
 */
final class UpstreamWatermarks {
  private static final int LANE_BYTES = Long.BYTES + 1;
  private static final int WORD_BYTES = 2 * Long.BYTES;

  private final Map<String, Integer> senders;
  private final ToIntFunction<String> generations;
  private final Cells cells;

  UpstreamWatermarks(Map<String, Integer> senders, ToIntFunction<String> generations, Cells cells) {
    this.senders = senders;
    this.generations = generations;
    this.cells = cells;
  }

  /** Notes one sender's word, and returns what all of them make together. */
  TimeStatus update(TaskId from, int tasks, long tenure, long watermark, boolean closed) {
    if (!cells.at(keyOf(from.stage())).exists()) {
      deleteEarlierGenerations(from.stage());
    }
    int lane = from.partition();
    ByteBuffer lanes = of(from.stage(), Math.max(tasks, lane + 1));
    int at = lane * LANE_BYTES;
    lanes
        .putLong(at, Math.max(watermark, lanes.getLong(at)))
        .put(at + Long.BYTES, (byte) (closed ? 1 : 0));
    cells.set(PackedBytes.rest(lanes));
    ByteBuffer words = lastWordsOf(from.stage(), lane + 1);
    words.putLong(lane * WORD_BYTES, tenure).putLong(lane * WORD_BYTES + Long.BYTES, watermark);
    cells.set(PackedBytes.rest(words));

    Watermarks all = new Watermarks();
    senders.forEach(
        (sender, count) -> {
          for (ByteBuffer each = of(sender, count); each.hasRemaining(); ) {
            all.add(each.getLong(), each.get() != 0);
          }
        });
    return all.closed() ? TimeStatus.closedAt(all.watermark()) : TimeStatus.at(all.watermark());
  }

  /**
   * Returns the watermark of the partition once its senders' promises are counted too. They are not
   * kept, since every reading brings them again.
   *
   * @param drained whether the task has read all that the partition held after the promises were
   *     read. They then hold whatever it has heard, as when version 1 has read the last words.
   */
  long promised(int partition, boolean drained, Function<TaskId, @Nullable Promise> promises) {
    Watermarks all = new Watermarks();
    senders.forEach(
        (sender, count) -> {
          ByteBuffer each = of(sender, count);
          ByteBuffer words = lastWordsOf(sender, each.remaining() / LANE_BYTES);
          for (int lane = 0; each.hasRemaining(); lane++) {
            long heard = each.getLong();
            long tenure = words.getLong();
            long last = words.getLong();
            Promise promise = promises.apply(new TaskId(sender, lane));
            if (promise != null && (drained || promise.holdsFor(partition, tenure, last))) {
              heard = Math.max(heard, promise.watermark());
            }
            all.add(heard, each.get() != 0);
          }
        });
    return all.watermark();
  }

  private void deleteEarlierGenerations(String stage) {
    for (int earlier = 1; earlier < generations.applyAsInt(stage); earlier++) {
      if (cells.at(keyOf(stage, earlier)).exists()) {
        cells.set(null);
        cells.at(keyOf(stage, earlier), 0).set(null);
      }
    }
  }

  private byte[] keyOf(String stage) {
    return keyOf(stage, generations.applyAsInt(stage));
  }

  private static byte[] keyOf(String stage, int generation) {
    return (generation == 1 ? stage : stage + "@" + generation).getBytes(UTF_8);
  }

  /** Chooses the stage's cell, and returns a copy with at least so many lanes. */
  private ByteBuffer of(String stage, int tasks) {
    byte[] stored = Objects.requireNonNullElse(cells.at(keyOf(stage)).bytes(), new byte[0]);
    ByteBuffer lanes = ByteBuffer.allocate(Math.max(stored.length, tasks * LANE_BYTES)).put(stored);
    while (lanes.hasRemaining()) {
      lanes.putLong(TimeStatus.NO_TIME).put((byte) 0);
    }
    return lanes.flip();
  }

  /** Likewise, for the other cell. A task that has said nothing has {@link Envelope#NO_TENURE}. */
  private ByteBuffer lastWordsOf(String stage, int tasks) {
    byte[] stored = Objects.requireNonNullElse(cells.at(keyOf(stage), 0).bytes(), new byte[0]);
    return ByteBuffer.wrap(Arrays.copyOf(stored, Math.max(stored.length, tasks * WORD_BYTES)));
  }
}
