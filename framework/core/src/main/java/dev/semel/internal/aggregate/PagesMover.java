package dev.semel.internal.aggregate;

import dev.semel.SemelException;
import dev.semel.internal.move.Entry;
import dev.semel.internal.move.KeyedMover;
import dev.semel.internal.move.Move;
import dev.semel.internal.move.Mover;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Moves an aggregate's {@link Pages}. A run lies under its number, which is its task's own, and
 * only the accumulator that names it tells whose it is. So the movers of the accumulators come
 * first. They give each run a number in their key's new task, and the pages follow that.
 */
public final class PagesMover implements Mover {
  /** Finds the accumulators in the entries of one state. */
  @FunctionalInterface
  public interface Finder {
    /** Returns a view of each, in its stored form. */
    List<ByteBuffer> accumulatorsIn(Entry entry);
  }

  private interface Renumbering {
    void apply(Entry entry, LongUnaryOperator runs);
  }

  private final String step;
  private final Move move;
  private final Serde<?> accumulators;
  private final long[] lastRuns;
  private byte[] lastKey = Entry.NONE;
  private long[] lastPlace = {};

  public PagesMover(String step, Serde<?> accumulators, Move move) {
    this.step = step;
    this.move = move;
    this.accumulators = accumulators;
    this.lastRuns = new long[move.tasks()];
  }

  /** Returns the mover of a state whose entries may have accumulators. */
  public Mover ofAccumulators(Move own, Finder finder) {
    return renumbering(
        own,
        (entry, runs) ->
            finder
                .accumulatorsIn(entry)
                .forEach(stored -> renumber(accumulators, ValueCodec.payloadOf(stored), runs)));
  }

  /**
   * Returns the mover of a window's sums. Only those with no subkey, its {@link Tallies}, have
   * runs.
   */
  public Mover ofSums(Move own) {
    int sets = setsIn(accumulators);
    return renumbering(
        own,
        (entry, runs) -> {
          if (!entry.hasSubkey()) {
            Tallies.renumber(ValueCodec.payloadOf(entry.value()), sets, runs);
          }
        });
  }

  private Mover renumbering(Move own, Renumbering renumbering) {
    return new KeyedMover(own) {
      @Override
      public void move(Entry entry) {
        super.move(with(entry, run -> newRun(run, own.taskOf(entry.key()))));
      }

      @Override
      public void describe(Entry entry, Contents contents) {
        super.describe(with(entry, run -> Bag.NO_RUN), contents);
      }

      private Entry with(Entry entry, LongUnaryOperator runs) {
        Entry copy = entry.withValue(entry.value().clone());
        renumbering.apply(copy, runs);
        return copy;
      }
    };
  }

  private static void renumber(Serde<?> serde, ByteBuffer encoded, LongUnaryOperator runs) {
    if (serde instanceof BagSerde) {
      BagSerde.renumber(encoded, runs);
    } else if (serde instanceof ListSerde pair && pair.isPair()) {
      for (Serde<?> side : pair.parts()) {
        int length = Math.max(0, encoded.getInt());
        renumber(side, encoded.slice(encoded.position(), length), runs);
        encoded.position(encoded.position() + length);
      }
    }
  }

  private static int setsIn(Serde<?> serde) {
    if (serde instanceof ListSerde pair && pair.isPair()) {
      return pair.parts().stream().mapToInt(PagesMover::setsIn).sum();
    }
    return serde instanceof BagSerde bag && bag.ofIds() ? 1 : 0;
  }

  /** A frame and a tally's pass may name the same run. */
  private long newRun(long run, int task) {
    long[] place = placeOf(run);
    if (place != null) {
      return place[1];
    }
    move.note(
        new Entry(
            Entry.NONE, Entry.slots(move.oldTask(), run), Entry.slots(task, ++lastRuns[task])));
    return lastRuns[task];
  }

  /** Returns the new task and number of one of the old task's runs. */
  private long @Nullable [] placeOf(long run) {
    byte[] noted = move.noted(Entry.NONE, Entry.slots(move.oldTask(), run));
    return noted == null
        ? null
        : new long[] {ByteBuffer.wrap(noted).getLong(), ByteBuffer.wrap(noted).getLong(Long.BYTES)};
  }

  @Override
  public void move(Entry entry) {
    if (Arrays.equals(entry.key(), Pages.LAST_RUN)) {
      return;
    }
    if (!Arrays.equals(entry.key(), lastKey)) {
      long[] place = placeOf(Pages.runOf(entry.key()));
      if (place == null) {
        throw new SemelException(
            "The aggregate '%s' has pages in partition %d that belong to no key, so they have no place to go."
                .formatted(step, move.oldTask()));
      }
      lastKey = entry.key();
      lastPlace = place;
    }
    move.put(
        (int) lastPlace[0],
        new Entry(Pages.keyLike(lastKey, lastPlace[1]), entry.subkey(), entry.value()));
  }

  @Override
  public void endOfTask() {
    lastKey = Entry.NONE;
  }

  @Override
  public void finish() {
    for (int task = 0; task < lastRuns.length; task++) {
      if (lastRuns[task] != Bag.NO_RUN) {
        move.put(
            task,
            new Entry(Pages.LAST_RUN, Entry.NONE, ValueCodec.stored(Entry.slots(lastRuns[task]))));
      }
    }
  }

  @Override
  public void describe(Entry entry, Contents contents) {
    if (!Arrays.equals(entry.key(), Pages.LAST_RUN)) {
      contents.add(null, Pages.keyLike(entry.key(), Bag.NO_RUN), entry.subkey(), entry.value());
    }
  }
}
