package dev.semel.internal.sim.kafka;

import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.sim.world.World;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The transaction coordinator: a producer epoch and a latest transaction for each id. */
final class Coordinator {
  private static final Duration LONGEST_MARKER_DELAY = Duration.ofMillis(60);

  private static final class Slot {
    int epoch;
    @Nullable Transaction latest;
  }

  private final World world;
  private final Map<String, Slot> slots = new TreeMap<>();

  Coordinator(World world) {
    this.world = world;
  }

  /** Fences the id's producers, and finishes its transaction. Returns the new producer epoch. */
  int init(String id) {
    Slot slot = slots.computeIfAbsent(id, unused -> new Slot());
    if (slot.latest != null) {
      end(id, slot.latest, false, "is aborted by fencing");
      slot.latest.writeAllMarkers();
    }
    return ++slot.epoch;
  }

  Transaction begin(String id, int epoch, Duration timeout) {
    Slot slot = check(id, epoch);
    if (slot.latest != null) {
      if (slot.latest.open()) {
        throw new IllegalStateException(id + " began a transaction inside another.");
      }
      slot.latest.writeAllMarkers(); // The real one answers CONCURRENT_TRANSACTIONS until then.
    }
    Transaction transaction = new Transaction();
    slot.latest = transaction;
    world.after(
        timeout,
        () -> {
          if (transaction.open()) {
            slot.epoch++;
            end(id, transaction, false, "times out");
          }
        });
    return transaction;
  }

  /** Throws if the producer is fenced. */
  void checkEpoch(String id, int epoch) {
    check(id, epoch);
  }

  private Slot check(String id, int epoch) {
    Slot slot = slots.get(id);
    if (slot == null || slot.epoch != epoch) {
      throw new KafkaFault(FailureKind.FENCED, "The producer " + id + " is fenced.", null);
    }
    return slot;
  }

  /** Decides a transaction that is still open; {@code event} is for the trace. */
  void end(String id, Transaction transaction, boolean commit, String event) {
    if (transaction.open()) {
      world.note(id + "'s transaction " + event);
      for (Runnable marker : transaction.decide(commit)) {
        world.after(world.upTo(LONGEST_MARKER_DELAY), () -> transaction.write(marker));
      }
    }
  }

  Set<String> withOpenTransaction() {
    Set<String> ids = new TreeSet<>();
    slots.forEach(
        (id, slot) -> {
          if (slot.latest != null && slot.latest.open()) {
            ids.add(id);
          }
        });
    return ids;
  }

  boolean allComplete() {
    return slots.values().stream().allMatch(slot -> slot.latest == null || slot.latest.complete());
  }
}
