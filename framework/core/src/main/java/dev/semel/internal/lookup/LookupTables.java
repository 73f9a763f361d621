package dev.semel.internal.lookup;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An instance's lookup tables, and how fresh they are. Thread-safe.
 *
 * <p>Whoever has input for a lookup draws a ticket, and waits until the tables cover it: until they
 * have been read to ends that were asked for after that. So a record sees every row that was
 * written before it was, whichever topic is fetched first.
 */
public final class LookupTables {
  private final Map<String, Map<ByteBuffer, Object>> rows = new ConcurrentHashMap<>();
  private final AtomicLong drawn = new AtomicLong();
  private final List<Runnable> onCovered = new CopyOnWriteArrayList<>();
  private volatile long covered;
  private volatile boolean loaded;
  private volatile Runnable onDrawn = () -> {};

  public Map<ByteBuffer, Object> rows(String topic) {
    return rows.computeIfAbsent(topic, unused -> new ConcurrentHashMap<>());
  }

  public long draw() {
    long ticket = drawn.incrementAndGet();
    onDrawn.run();
    return ticket;
  }

  long lastDrawn() {
    return drawn.get();
  }

  public boolean covers(long ticket) {
    return covered >= ticket;
  }

  /** Returns whether they have once been read to their ends. */
  public boolean loaded() {
    return loaded;
  }

  void cover(long ticket) {
    loaded = true;
    covered = ticket;
    onCovered.forEach(Runnable::run);
  }

  void onDrawn(Runnable listener) {
    onDrawn = listener;
  }

  public void onCovered(Runnable listener) {
    onCovered.add(listener);
  }
}
