package dev.semel.internal.control;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.join.JoinLogs;
import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.RangeReader;
import dev.semel.internal.key.EntryKeys;
import dev.semel.internal.key.KeySpace;
import dev.semel.internal.key.StoredSample;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.StateIds;
import dev.semel.internal.plan.KeySpaces;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a plan's serdes would still find the keys that are stored. A serde's class and a JSON
 * type's fields do not tell that: the order of fields counts, and so does the code inside a serde.
 * So it tries them on keys from both ends of the changelogs. Plain keys, such as strings, need no
 * such reading.
 *
 * <p>A map that is rarely written may have no entry at either end. If its keys are JSON of a type
 * that has not been tried on it, the whole changelog is read, and a flag then names that type.
 */
final class KeyEncodings {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final String TYPE = "type";
  private static final int PARTITIONS = 8;
  private static final int RECORDS_AT_EACH_END = 500;

  /** What is done with a changelog record of one state. */
  private interface Inspector {
    void inspect(byte[] storedKey, byte @Nullable [] value, int partition);
  }

  private final Plan plan;
  private final StateCatalog catalog;
  private final ControlTopic control;
  private final Clients clients;
  private final Map<KeySpace, StoredSample> samples = new LinkedHashMap<>();

  /** By flag, the types of entry keys that it does not have yet. */
  private final Map<String, String> untried = new HashMap<>();

  /** The states of the stage at hand that have such a type, until an entry of theirs is found. */
  private final Set<String> unseen = new HashSet<>();

  KeyEncodings(Plan plan, StateCatalog catalog, ControlTopic control, Clients clients) {
    this.plan = plan;
    this.catalog = catalog;
    this.control = control;
    this.clients = clients;
  }

  /** Throws if state would be left behind. Writes nothing. */
  void check() {
    plan.stages().forEach(this::read);
    samples.forEach(
        (space, sample) -> {
          byte[] key = sample.lostKey();
          if (key != null) {
            throw refusal(
                "The state '%s' is stored under keys such as %s, which the key serde of %s cannot read, or would write in another way."
                    .formatted(
                        space.states().get(0),
                        Texts.printable(key),
                        String.join(" and ", space.topics())));
          }
        });
  }

  /** Follows the check, once the plan is accepted. */
  void record() {
    samples.values().forEach(StoredSample::record);
    untried.forEach((flag, type) -> control.set(flag, ControlTopic.newValue().put(TYPE, type)));
  }

  private static SemelException refusal(String finding) {
    return new SemelException(
        finding
            + " Its data would not be found. Keep the keys' encoding, down to the order of their"
            + " fields, or give the state a new name and drop the old.");
  }

  private void read(Stage stage) {
    List<KeySpace> spaces = KeySpaces.guardedIn(stage);
    Map<Integer, List<Inspector>> byState = new HashMap<>();
    unseen.clear();
    for (StateSpec state : stage.states()) {
      inspectEntryKeys(state, byState);
    }
    if (spaces.isEmpty() && byState.isEmpty()) {
      return;
    }
    String topic = new Rescales(control).changelogOf(plan.pipeline(), stage.name());
    Cluster.TopicInfo info = clients.cluster().describe(List.of(topic)).get(topic);
    if (info == null) {
      return;
    }
    for (KeySpace space : spaces) {
      StoredSample sample =
          new StoredSample(KeyLedgers.of(space, catalog, control, info.partitions()));
      if (sample.wanted()) {
        samples.put(space, sample);
        stage.states().stream()
            .filter(
                state ->
                    space.states().contains(state.name())
                        || space.states().contains(StateSpec.ownerOf(state.name())))
            .forEach(state -> inspectRecordKeys(state, sample, byState));
      }
    }
    if (!byState.isEmpty()) {
      readEnds(info.partitionsOf(topic), batch -> inspect(batch, byState));
    }
    if (!unseen.isEmpty()) {
      Cluster cluster = clients.cluster();
      Map<TopicPartition, Long> ends = cluster.stableEndOffsets(info.partitionsOf(topic));
      RangeReader.read(
          clients,
          cluster.startOffsets(ends.keySet()),
          ends,
          PATIENCE,
          batch -> inspect(batch, byState));
    }
  }

  private void inspectEntryKeys(StateSpec state, Map<Integer, List<Inspector>> byState) {
    if (state.entryKeys() == null) {
      return;
    }
    EntryKeys keys =
        new EntryKeys(state.name(), plan.codecs().topic(state.name() + "-keys"), state.entryKeys());
    if (keys.plain()) {
      return;
    }
    if (state.entryKeys() instanceof JsonSerde<?> json) {
      noteType(state, json.shape().toString());
    }
    inspectorsOf(state, byState)
        .add(
            (stored, value, partition) -> {
              if (value != null) {
                unseen.remove(state.name());
                checkEntry(state, keys, stored);
              }
            });
  }

  private void noteType(StateSpec state, String type) {
    String flag = "entry-keys/" + idOf(state);
    if (!control.flag(flag).map(value -> value.path(TYPE).asText()).equals(Optional.of(type))) {
      untried.put(flag, type);
      if (new StateCatalog(control)
          .live.values().stream().anyMatch(old -> old.id() == idOf(state))) {
        unseen.add(state.name());
      }
    }
  }

  private static void checkEntry(StateSpec state, EntryKeys keys, byte[] stored) {
    byte[] subkey = Arrays.copyOfRange(stored, StoredKeys.prefixLength(stored), stored.length);
    if (!keys.wouldFind(subkey)) {
      throw refusal(
          "The map state '%s' has entry keys such as %s, which their serde cannot read, or would write in another way."
              .formatted(state.name(), Texts.printable(subkey)));
    }
  }

  private int idOf(StateSpec state) {
    return requireNonNull(catalog.live.get(state.name())).id();
  }

  private void inspectRecordKeys(
      StateSpec state, StoredSample sample, Map<Integer, List<Inspector>> byState) {
    if (JoinLogs.isLog(state)) {
      inspectorsOf(state, byState)
          .add(
              (stored, value, partition) -> {
                if (value != null) {
                  JoinLogs.keysIn(stored, value).forEach(key -> sample.add(key, partition));
                }
              });
    } else if (KeySpaces.storedByKey(state)) {
      inspectorsOf(state, byState)
          .add(
              (stored, value, partition) -> {
                byte[] key = StoredKeys.recordKeyOf(stored);
                // A step keeps what belongs to its whole task under the empty key.
                if (key.length > 0) {
                  sample.add(key, partition);
                }
              });
    }
  }

  private List<Inspector> inspectorsOf(StateSpec state, Map<Integer, List<Inspector>> byState) {
    return byState.computeIfAbsent(idOf(state), id -> new ArrayList<>());
  }

  private static void inspect(InputBatch batch, Map<Integer, List<Inspector>> byState) {
    for (int i = 0; i < batch.size(); i++) {
      byte[] stored = requireNonNull(batch.key(i));
      for (Inspector inspector : byState.getOrDefault(StateIds.of(stored, 0), List.of())) {
        inspector.inspect(stored, batch.value(i), batch.partition().partition());
      }
    }
  }

  /** Stays below open transactions, which a crash of this very instance may have left. */
  private void readEnds(List<TopicPartition> partitions, Consumer<InputBatch> each) {
    Map<TopicPartition, Long> ends = clients.cluster().stableEndOffsets(partitions);
    // Compaction leaves a log's start where it is, however far away its first record is.
    Map<TopicPartition, Long> firsts = clients.cluster().offsetsAt(ends.keySet(), 0);
    Map<TopicPartition, Long> headEnds = new HashMap<>();
    Map<TopicPartition, Long> tailStarts = new HashMap<>();
    for (TopicPartition partition : partitions) {
      long first = firsts.getOrDefault(partition, -1L);
      long end = ends.getOrDefault(partition, 0L);
      if (first >= 0 && first < end && headEnds.size() < PARTITIONS) {
        long headEnd = Math.min(end, first + RECORDS_AT_EACH_END);
        headEnds.put(partition, headEnd);
        if (headEnd < end) {
          tailStarts.put(partition, Math.max(headEnd, end - RECORDS_AT_EACH_END));
        }
      }
    }
    ends.keySet().retainAll(tailStarts.keySet());
    if (!headEnds.isEmpty()) {
      RangeReader.read(clients, firsts, headEnds, PATIENCE, each);
    }
    if (!ends.isEmpty()) {
      RangeReader.read(clients, tailStarts, ends, PATIENCE, each);
    }
  }
}
