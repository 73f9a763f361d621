package dev.semel.internal.control;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.RangeReader;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.StateIds;
import dev.semel.internal.plan.KeySpaces;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks that a shuffle would take the keys of a stage that moves behind it to where their state
 * is.
 */
final class KeyPlaces {

  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private KeyPlaces() {}

  /** Reads all of those stages' changelogs. No transaction may be open in them for long. */
  static void check(Plan plan, Rescales rescales, Upgrade upgrade, Clients clients) {
    for (Outline.Part old : upgrade.moved) {
      if (!old.sources().isEmpty() && plan.stage(old.name()).sources().isEmpty()) {
        Map<Integer, String> states = new HashMap<>();
        for (StateSpec state : plan.stage(old.name()).states()) {
          if (KeySpaces.storedByKey(state)) {
            states.put(requireNonNull(upgrade.catalog.live.get(state.name())).id(), state.name());
          }
        }
        clients
            .cluster()
            .describe(List.of(rescales.changelogOf(plan.pipeline(), old.name())))
            .forEach(
                (topic, info) ->
                    RangeReader.readAll(
                        clients,
                        info.partitionsOf(topic),
                        PATIENCE,
                        batch -> checkKeys(batch, info.partitions(), states)));
      }
    }
  }

  private static void checkKeys(InputBatch batch, int tasks, Map<Integer, String> states) {
    int partition = batch.partition().partition();
    for (int i = 0; i < batch.size(); i++) {
      byte[] stored = requireNonNull(batch.key(i));
      String state = states.get(StateIds.of(stored, 0));
      // A step keeps what belongs to its whole task under the empty key.
      byte[] key = state == null ? new byte[0] : StoredKeys.recordKeyOf(stored);
      if (key.length > 0 && Partitioning.of(key, tasks) != partition) {
        throw new SemelException(
            ("The state '%s' has the key %s in partition %d, where another partitioner than Kafka's Java producer's put it. A shuffle would not"
                    + " find it there. Remove the shuffle, or compute the state afresh with semel replay and --reset-state.")
                .formatted(state, Texts.printable(key), partition));
      }
    }
  }
}
