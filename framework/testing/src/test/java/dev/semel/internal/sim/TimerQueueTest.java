package dev.semel.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.model.Changes;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.state.Codecs;
import dev.semel.internal.state.StateCache;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.TaskState;
import dev.semel.internal.state.TimerQueue;
import dev.semel.internal.store.Checkpoint;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class TimerQueueTest {
  private record Note(long time, long serial) {}

  private static final Comparator<Note> ORDER =
      Comparator.comparingLong(Note::time).thenComparingLong(Note::serial);

  private final MemoryStore store =
      new MemoryStore(new MemoryStore.Files(), Hazards.NONE, () -> {});
  private final Deque<Changes> unapplied = new ArrayDeque<>();
  private StateCache cache;
  private TimerQueue timerQueue;
  private long sealed;
  private boolean counted = true;

  private void newTenure() {
    while (!unapplied.isEmpty()) {
      applyOne();
    }
    cache = new StateCache(store, new TopicRules("changelog", 1 << 20, 0, 0, true), () -> {});
    timerQueue =
        new TaskState(new Codecs("job", Map.of()), Map.of("a", 1), cache, true)
            .timerQueue(StateSpec.ofBytes("a", StateKind.BuiltIn.EVENT_TIME_QUEUE));
    if (counted) {
      timerQueue.keepCount();
    }
  }

  private void cut() {
    timerQueue.store();
    timerQueue.saved();
    unapplied.add(cache.seal(++sealed));
  }

  private void applyOne() {
    store.apply(unapplied.removeFirst(), 0, new Checkpoint(Uuid.ZERO_UUID, 0, 0));
    cache.applied(sealed - unapplied.size());
    cache.shrinkTo(0);
  }

  private void add(Note note, int noteBytes) {
    timerQueue.add(
        note.time, ByteBuffer.allocate(8).putLong(note.serial).array(), new byte[noteBytes]);
  }

  private Note take() {
    TimerQueue.Entry entry = timerQueue.take();
    return new Note(entry.time, ByteBuffer.wrap(entry.key).getLong());
  }

  @Test
  void givesEntriesInOrderAcrossCutsRollbacksAndRestarts() {
    Random random = new Random(1);
    TreeSet<Note> atCut = new TreeSet<>(ORDER);
    long serial = 0;
    newTenure();
    for (int epoch = 0; epoch < 600; epoch++) {
      TreeSet<Note> expected = new TreeSet<>(atCut);
      double addShare = epoch / 100 % 2 == 0 ? 0.8 : 0.2;
      for (int i = random.nextInt(60); i > 0; i--) {
        if (random.nextDouble() < addShare) {
          Note note =
              new Note(epoch - 300 + random.nextInt(random.nextBoolean() ? 3 : 400), serial++);
          expected.add(note);
          add(note, random.nextInt(random.nextInt(50) == 0 ? 5_000 : 400));
        } else if (!expected.isEmpty()) {
          assertThat(take()).isEqualTo(expected.pollFirst());
        }
        assertThat(timerQueue.nextTime())
            .isEqualTo(expected.isEmpty() ? TimerQueue.NEVER : expected.first().time);
        assertThat(timerQueue.count()).isEqualTo(expected.size());
      }
      switch (random.nextInt(15)) {
        case 0 -> newTenure();
        case 1 -> {
          timerQueue.rollBack();
          cache.rollBack();
        }
        default -> {
          cut();
          atCut = expected;
        }
      }
      while (unapplied.size() > random.nextInt(3)) {
        applyOne();
      }
    }
  }

  @Test
  void countsWhatWasStoredWithNoCount() {
    counted = false;
    newTenure();
    for (int i = 0; i < 5_000; i++) {
      add(new Note(i % 100 - 50, i), 10);
    }
    cut();

    counted = true;
    newTenure();
    take();
    assertThat(timerQueue.count()).isEqualTo(4_999);
    timerQueue.rollBack();
    cache.rollBack();
    assertThat(timerQueue.count()).isEqualTo(5_000);
    take();
    cut();
    newTenure();
    assertThat(timerQueue.count()).isEqualTo(4_999);
  }

  @Test
  void storesManyEntriesInFewRecordsAndLeavesOnlyItsCounter() {
    newTenure();
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      add(new Note(random.nextInt(1_000_000), i), 0);
    }
    cut();
    assertThat(unapplied.getLast().size()).isLessThan(200);

    newTenure();
    while (timerQueue.nextTime() != TimerQueue.NEVER) {
      take();
    }
    cut();
    newTenure();
    assertThat(store.scan(new byte[] {0, 1}, new byte[] {0, 2}, 10).size()).isOne();
  }
}
