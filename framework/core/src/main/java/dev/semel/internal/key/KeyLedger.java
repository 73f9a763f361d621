package dev.semel.internal.key;

import dev.semel.internal.model.Fault;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * One instance's knowledge of a {@link KeySpace}. Thread-safe.
 *
 * <p>The two halves of a split key are in different tasks, so the instances must agree on the
 * {@link Conventions}. They do through the order of a log. Processing never waits for that: a
 * sighting that is news counts at once, and is <em>pending</em> until a commit thread has written
 * it to the log and judged it again by all that came before it there. Nothing commits until then.
 * The news is soon over, and with it the cost.
 */
public final class KeyLedger {
  private static final int RECENT_KEYS = 1 << 14;

  /** The sightings of all instances, in one order. */
  public interface Log {
    /** Returns those that have been read so far. */
    List<Sighting> read();

    /** Adds some, and reads on to their end. */
    void append(List<Sighting> sightings);
  }

  /** A sighting, with what a message says of it. */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  record Seen(Sighting sighting, byte[] bytes, boolean unordered) {}

  /**
   * What lets a guard pass a key at a glance.
   *
   * @param placement the traits that every key must have, or 0
   * @param allOwn whether each input has all its witnesses, and they are as its serde writes them
   */
  record Summary(int placement, boolean allOwn, KeyHeaders headers) {}

  final KeySpace space;
  final int tasks;
  private final Log log;
  private final Object settling = new Object();
  private final List<Seen> pending = new ArrayList<>();

  /** Later keys than the witnesses, which catch what no convention covers. */
  private final @Nullable Sighting[] recent = new Sighting[RECENT_KEYS];

  private Conventions conventions;
  private volatile Summary summary;
  private volatile boolean unsettled;

  public KeyLedger(KeySpace space, int tasks, Log log) {
    this.space = space;
    this.tasks = tasks;
    this.log = log;
    this.conventions = replay(space, tasks, log.read());
    this.summary = summarize(space, conventions);
  }

  private static Conventions replay(KeySpace space, int tasks, List<Sighting> sightings) {
    Conventions conventions = new Conventions(space, tasks);
    sightings.forEach(conventions::add);
    return conventions;
  }

  private static Summary summarize(KeySpace space, Conventions conventions) {
    return new Summary(
        conventions.requiredPlacement(),
        space.topics().stream().allMatch(topic -> conventions.settledOn(topic, Sighting.OWN)),
        new KeyHeaders(conventions.headerSets()));
  }

  public KeySpace space() {
    return space;
  }

  Summary summary() {
    return summary;
  }

  synchronized boolean comparesPartitions() {
    return conventions.comparesPartitions();
  }

  synchronized List<Sighting> sightings() {
    return List.copyOf(conventions.sightings());
  }

  synchronized @Nullable Clash clashOf(Sighting seen) {
    return conventions.clashOf(seen);
  }

  /** Returns whether the producers spell every key in another way than the serde does. */
  public boolean spelledOtherwise() {
    List<Sighting> known = sightings();
    return space.shuffles().isEmpty()
        && space.inputs().stream().noneMatch(KeyCodec::opaque)
        && !known.isEmpty()
        && known.stream().noneMatch(seen -> seen.has(Sighting.OWN));
  }

  /** Returns the headers with which to read a stored key. */
  public Header[] headersFor(byte[] key) {
    KeyHeaders headers = summary.headers;
    Header[] set = headers.anyNeeded() ? headers.setFor(space.inputs().get(0), key) : null;
    return set == null ? KeyCodec.NO_HEADERS : set.clone();
  }

  /** Throws a {@link Fault} if the key is at odds with what this instance knows. */
  synchronized void see(Seen seen) {
    Sighting sighting = seen.sighting;
    check(conventions, seen);
    int slot = Digest.slot(sighting.key(), RECENT_KEYS);
    Sighting earlier = recent[slot];
    if (earlier != null
        && earlier.key() == sighting.key()
        && conventions.between(earlier, sighting) != null) {
      // The stop is left to the commit. It makes the earlier one a witness, so a restart stops too.
      pending.add(new Seen(earlier, seen.bytes, seen.unordered));
      pending.add(seen);
      unsettled = true;
      return;
    }
    recent[slot] = sighting;
    if (conventions.isNews(sighting)) {
      conventions.add(sighting);
      pending.add(seen);
      unsettled = true;
      summary = summarize(space, conventions);
    }
  }

  private void check(Conventions known, Seen seen) {
    Clash clash = known.clashOf(seen.sighting);
    if (clash != null) {
      throw clash.fault(space, seen.sighting, seen.bytes, seen.unordered);
    }
  }

  /**
   * Precedes each commit. Throws a {@link Fault} if a key that has been seen is at odds with what
   * another instance saw first, and then does so on every call.
   */
  public void settle() {
    if (!unsettled) {
      return;
    }
    synchronized (settling) {
      List<Seen> batch;
      synchronized (this) {
        batch = List.copyOf(pending);
      }
      log.append(batch.stream().map(Seen::sighting).toList());
      Conventions agreed = replay(space, tasks, log.read());
      batch.forEach(seen -> check(agreed, seen));
      synchronized (this) {
        batch.forEach(pending::remove);
        adopt(agreed);
        unsettled = !pending.isEmpty();
      }
    }
  }

  /** Returns whether {@link #settle} has anything to write. */
  public boolean unsettled() {
    return unsettled;
  }

  /** Takes in what the log has read since, as a task needs that comes from another instance. */
  public void reload() {
    synchronized (settling) {
      adopt(replay(space, tasks, log.read()));
    }
  }

  private synchronized void adopt(Conventions agreed) {
    pending.forEach(seen -> agreed.add(seen.sighting));
    conventions = agreed;
    summary = summarize(space, agreed);
  }

  /** Records keys that were found in state. Those that are at odds with earlier ones are void. */
  void seed(List<Sighting> stored) {
    log.append(stored);
    reload();
  }
}
