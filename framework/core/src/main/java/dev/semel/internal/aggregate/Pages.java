package dev.semel.internal.aggregate;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * The elements that the {@link Bag}s of one place in an aggregate have moved out, in one task.
 *
 * <p>A bag's run has a number that is never used again. Its pages lie under {@code p} and that
 * number, and are written once. A set's run also has a cell for each id, under {@code i} and the
 * number. So has a <em>tally</em>, which has no pages, and whose cells count how many sets have the
 * id. The cell with the empty key has the last number.
 */
final class Pages {
  static final byte[] LAST_RUN = {};
  private static final byte[] PRESENT = {};

  final Part part;
  private final Cells pages;
  private final Cells plain;
  private final int pageBytes;

  Pages(Part part, String name, OperatorContext context) {
    this.part = part;
    this.pages =
        context.state().cells(state(name), part.pageCodec(context.task().pipeline.codecs(), name));
    this.plain = context.state().cells(state(name));
    this.pageBytes = context.state().cache().largeBytes();
  }

  static StateSpec state(String name) {
    return StateSpec.serving(name, "pages", StateKind.BuiltIn.PAGES);
  }

  static byte[] keyOfPages(long run) {
    return ("p" + run).getBytes(US_ASCII);
  }

  private static byte[] keyOfIds(long run) {
    return ("i" + run).getBytes(US_ASCII);
  }

  /** Returns the run of a key of pages or of ids. */
  static long runOf(byte[] key) {
    return Long.parseLong(new String(key, 1, key.length - 1, US_ASCII));
  }

  /** Returns the key that holds the same as the given one, for another run. */
  static byte[] keyLike(byte[] key, long run) {
    return key[0] == 'p' ? keyOfPages(run) : keyOfIds(run);
  }

  /** Changes the number of a run or a tally that is stored at this place, if there is one. */
  static void renumber(ByteBuffer bytes, int at, LongUnaryOperator runs) {
    long run = bytes.getLong(at);
    if (run != Bag.NO_RUN) {
      bytes.putLong(at, runs.applyAsLong(run));
    }
  }

  long newRun() {
    byte[] last = plain.at(LAST_RUN).bytes();
    long run = (last == null ? Bag.NO_RUN : ByteBuffer.wrap(last).getLong()) + 1;
    plain.set(ByteBuffer.allocate(Long.BYTES).putLong(run).array());
    return run;
  }

  ValueCodec codec() {
    return pages.codec();
  }

  /** Moves all that a bag holds to the end of its run. */
  void moveOut(Bag bag) {
    if (!bag.hasRun()) {
      bag.run = newRun();
    }
    if (part.choice() == null) {
      byte[] key = keyOfIds(bag.run);
      bag.own.forEach(id -> plain.atNew(key, Folds.encodeId((String) id)).set(PRESENT));
    }
    append(bag, new ArrayList<>(bag.own));
    bag.elsewhere += bag.own.size();
    bag.own.clear();
  }

  private void append(Bag bag, List<Object> elements) {
    int size = elements.size();
    int pieces = Math.min(size, 1 + pages.codec().encode(elements).length / pageBytes);
    if (pieces == 1) {
      pages.atNew(keyOfPages(bag.run), bag.pages++).set(new ArrayList<>(elements));
      return;
    }
    for (long piece = 0; piece < pieces; piece++) {
      append(
          bag,
          elements.subList((int) (piece * size / pieces), (int) ((piece + 1) * size / pieces)));
    }
  }

  /** Returns a page's elements, which no one may change. A list's stay cached, for its results. */
  @SuppressWarnings("unchecked") // Its serde makes a collection.
  Collection<Object> read(long run, int page) {
    return (Collection<Object>)
        requireNonNull(
            part.choice() == null
                ? pages.lookAt(keyOfPages(run), page)
                : pages.at(keyOfPages(run), page).peek());
  }

  /** Returns all of a bag's elements, oldest first. No one may change them. */
  List<Object> readAll(Bag bag) {
    List<Object> all = new ArrayList<>();
    for (int page = 0; page < bag.pages; page++) {
      all.addAll(read(bag.run, page));
    }
    all.addAll(bag.own);
    return all;
  }

  boolean has(long run, Object id) {
    return plain.has(keyOfIds(run), Folds.encodeId((String) id));
  }

  void delete(long run, int page) {
    if (part.choice() == null) {
      byte[] key = keyOfIds(run);
      read(run, page).forEach(id -> plain.at(key, Folds.encodeId((String) id)).set(null));
    }
    pages.at(keyOfPages(run), page).set(null);
  }

  /** Deletes all of a bag's run at once, and leaves the bag as it is. */
  void delete(Bag bag) {
    for (int page = 0; page < bag.pages; page++) {
      delete(bag.run, page);
    }
  }

  /** Adds {@code by} to a tally's count of each id, and returns how many more ids it then has. */
  long count(long tally, Collection<Object> ids, int by) {
    byte[] key = keyOfIds(tally);
    long more = 0;
    for (Object id : ids) {
      byte[] stored = plain.at(key, Folds.encodeId((String) id)).bytes();
      int after = (stored == null ? 0 : ByteBuffer.wrap(stored).getInt()) + by;
      plain.set(after == 0 ? null : ByteBuffer.allocate(Integer.BYTES).putInt(after).array());
      more += stored == null ? 1 : after == 0 ? -1 : 0;
    }
    return more;
  }
}
