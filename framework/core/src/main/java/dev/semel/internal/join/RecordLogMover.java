package dev.semel.internal.join;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.move.Entry;
import dev.semel.internal.move.Move;
import dev.semel.internal.move.Mover;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Moves a {@link RecordLog}. Each record goes to the end of its new task's log. */
public final class RecordLogMover implements Mover {
  private static final class Heir {
    final ByteBuffer open = ByteBuffer.allocate(RecordLog.SEGMENT_BYTES);
    long segments;
    long latestInBuckets = Long.MIN_VALUE;
  }

  private final Move move;
  private final Heir[] heirs;

  public RecordLogMover(Move move) {
    this.move = move;
    this.heirs = new Heir[move.tasks()];
    Arrays.setAll(heirs, task -> new Heir());
  }

  @Override
  public void move(Entry entry) {
    if (!entry.hasSubkey()) {
      long latest = ValueCodec.payloadOf(entry.value()).getLong(2 * Long.BYTES);
      move.heirs()
          .mapToObj(task -> heirs[task])
          .forEach(heir -> heir.latestInBuckets = Math.max(heir.latestInBuckets, latest));
      return;
    }
    for (JoinLogs.Logged record : JoinLogs.recordsIn(entry)) {
      int task = move.taskOf(record.key());
      if (record.bytes().length > heirs[task].open.remaining()) {
        closeSegment(task);
      }
      heirs[task].open.put(record.bytes());
    }
  }

  private void closeSegment(int task) {
    Heir heir = heirs[task];
    if (heir.open.position() > 0) {
      put(task, Entry.slots(heir.segments++), PackedBytes.rest(heir.open.flip()));
      heir.open.clear();
    }
  }

  @Override
  public void finish() {
    for (int task = 0; task < heirs.length; task++) {
      closeSegment(task);
      put(task, Entry.NONE, Entry.slots(0, heirs[task].segments, heirs[task].latestInBuckets));
    }
  }

  private void put(int task, byte[] subkey, byte[] payload) {
    move.put(task, new Entry(Entry.NONE, subkey, ValueCodec.stored(payload)));
  }

  @Override
  public void describe(Entry entry, Contents contents) {
    if (entry.hasSubkey()) {
      JoinLogs.recordsIn(entry).forEach(record -> contents.add(record.key(), record.bytes()));
    }
  }
}
