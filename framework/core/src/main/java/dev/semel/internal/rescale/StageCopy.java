package dev.semel.internal.rescale;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.StateIds;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.move.Entry;
import dev.semel.internal.move.Move;
import dev.semel.internal.move.Mover;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
import dev.semel.internal.store.Stores;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Takes one stage's state through its movers. It restores one old task at a time to a scratch
 * store, so the disk needs room for no more, and the new changelog gets each key once.
 */
final class StageCopy {
  /** Where the entries of the new tasks go. */
  @FunctionalInterface
  interface Destination {
    void put(int task, byte[] key, byte[] value);

    /** Precedes a time in which none may come. */
    default void pause() {}
  }

  final Stage stage;
  final String oldChangelog;
  final int to;
  private final int from;
  private final Uuid oldId;
  private final Target target;
  private final Deployed deployed;
  private final Map<String, Integer> ids;
  private final Scratch notes;
  private final Inventory before;
  private Destination destination = (task, key, value) -> {};
  private int oldTask;

  StageCopy(
      Stage stage, Target target, Deployed deployed, Map<String, Integer> ids, Scratch notes) {
    this.stage = stage;
    this.target = target;
    this.deployed = deployed;
    this.ids = ids;
    this.notes = notes;
    this.oldChangelog = deployed.registry().rescales().changelogOf(deployed.name(), stage.name());
    TopicInfo info = deployed.cluster().expect(List.of(oldChangelog)).get(oldChangelog);
    deployed.log().checkIntact(oldChangelog, info);
    this.oldId = requireNonNull(info).id();
    this.from = info.partitions();
    this.to = rescaled() ? target.to() : from;
    this.before = new Inventory(from, this::misplaced);
  }

  private boolean rescaled() {
    return stage.name().equals(target.stage().name());
  }

  private SemelException misplaced(String step, byte[] key, int task) {
    return new SemelException(
        ("The state '%s' has the misplaced key %s in partition %d, where another partitioner than Kafka's Java producer's put it. So it is not known"
                + " where that key's records go now. Compute the state afresh with semel replay and --reset-state.")
            .formatted(step, Texts.printable(key), task));
  }

  private int idOf(StateSpec state) {
    return requireNonNull(ids.get(state.name()));
  }

  /** Returns how many entries it has moved, counting each timer and each record of a join. */
  long entries() {
    return before.count();
  }

  /** {@code progress} hears of each old task that is done. */
  void run(
      Movers movers,
      Standstill standstill,
      Stores disk,
      Destination into,
      Consumer<String> progress) {
    destination = into;
    List<StateSpec> states = Movers.inOrder(stage);
    for (oldTask = 0; oldTask < from; oldTask++) {
      try (Scratch old = new Scratch(disk, "old")) {
        restore(old, standstill.reachOf(oldId, oldTask));
        for (StateSpec state : states) {
          Mover mover = movers.of(state);
          Mover.Contents contents = before.of(state, oldTask);
          old.forEach(
              idOf(state),
              entry -> {
                mover.describe(entry, contents);
                mover.move(entry);
              });
          mover.endOfTask();
          into.pause();
        }
      }
      progress.accept(
          "Read the task %s (%d of %d)."
              .formatted(new TaskId(stage.name(), oldTask), oldTask + 1, from));
    }
    for (StateSpec state : states) {
      movers.of(state).finish();
      into.pause();
    }
  }

  private void restore(Scratch old, long reach) {
    TopicPartition changelog = new TopicPartition(oldChangelog, oldTask);
    if (deployed.cluster().endOffsets(List.of(changelog)).getOrDefault(changelog, 0L) < reach) {
      throw OffsetErrors.changelogGone(changelog, reach - 1, null);
    }
    deployed.read(
        changelog,
        0,
        batch -> {
          Changes changes = new Changes(batch.size());
          batch.addKeyedTo(changes);
          old.apply(changes);
        });
  }

  /**
   * Reads the new changelog back. It must have what was written, and that must hold what the old
   * one does.
   */
  void verify(Movers movers, NewChangelog written) {
    Inventory after =
        new Inventory(
            to,
            (step, key, task) ->
                differs(written, "a key of '" + step + "' is in the wrong partition"));
    for (int task = 0; task < to; task++) {
      Map<Integer, Consumer<Entry>> describers = new HashMap<>();
      for (StateSpec state : stage.states()) {
        Mover mover = movers.of(state);
        Mover.Contents contents = after.of(state, task);
        describers.put(idOf(state), entry -> mover.describe(entry, contents));
      }
      Checksum read = new Checksum();
      TopicPartition partition = new TopicPartition(written.topic, task);
      deployed.read(partition, 0, batch -> check(batch, read, describers, written));
      if (!read.matches(written.writtenTo(task))) {
        throw differs(written, "its partition " + task + " has other records than were written");
      }
    }
    List<String> steps = before.differences(after);
    if (!steps.isEmpty()) {
      throw differs(written, "it has other contents for " + steps);
    }
  }

  private void check(
      InputBatch batch,
      Checksum read,
      Map<Integer, Consumer<Entry>> describers,
      NewChangelog written) {
    for (int i = 0; i < batch.size(); i++) {
      byte[] key = batch.key(i);
      byte[] value = batch.value(i);
      Consumer<Entry> describer =
          key == null || key.length < Short.BYTES ? null : describers.get(StateIds.of(key, 0));
      if (key == null || value == null || describer == null) {
        throw differs(
            written, "the record at " + batch.origin(i) + " was not written by the rescale");
      }
      read.add(key, value);
      describer.accept(StoredKeys.entryOf(key, value));
    }
  }

  private SemelException differs(NewChangelog written, String finding) {
    return new SemelException(
        "The copy in %s does not match the state in %s: %s."
            .formatted(written.topic, oldChangelog, finding));
  }

  Move moveOf(StateSpec state) {
    int id = idOf(state);
    return new Move() {
      @Override
      public int tasks() {
        return to;
      }

      @Override
      public int oldTask() {
        return oldTask;
      }

      @Override
      public IntStream heirs() {
        return rescaled() && !target.splits()
            ? IntStream.range(0, to)
            : IntStream.iterate(oldTask, task -> task < to, task -> task + from);
      }

      @Override
      public void put(int task, Entry entry) {
        destination.put(task, StoredKeys.of(id, entry), entry.value());
      }

      @Override
      public void note(Entry entry) {
        notes.put(id, entry);
      }

      @Override
      public byte @Nullable [] noted(byte[] key, byte[] subkey) {
        return notes.get(id, key, subkey);
      }

      @Override
      public void forEachNote(Consumer<Entry> visitor) {
        notes.forEach(id, visitor);
      }

      @Override
      public SemelException undrained() {
        return new SemelException(
            "The state '%s' has work left in the task %s. %s"
                .formatted(
                    state.name(),
                    new TaskId(stage.name(), oldTask),
                    Standstill.drain(deployed.name())));
      }
    };
  }
}
