package dev.semel.internal.control;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.SemelException;
import dev.semel.internal.operator.PendingRecords;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.plan.TableLineage;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.state.Format;
import dev.semel.internal.state.Migration;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Serde;

/**
 * What it takes to get from the pipeline that is stored to a plan. Making one writes nothing, and
 * throws if the plan would orphan or misread anything.
 */
final class Upgrade {
  /** What serves a state only while an option is on, and so goes with the option. */
  private static final Pattern OPTIONAL =
      Pattern.compile(".*:(deadlines|expiry|lanes|failed|forms)");

  /** {@code exclusive} says that no instance of the earlier version may run beside the new one. */
  record Change(String subject, ObjectNode claim, String description, boolean exclusive) {}

  final List<Change> changes = new ArrayList<>();

  /** Those that are no longer read, or no longer as what they were written as. */
  final List<String> removedShuffles = new ArrayList<>();

  /** The stateful stages whose inputs change, as they were. */
  final List<Outline.Part> moved = new ArrayList<>();

  /** Where the claim of that change takes what their tasks carry over. */
  final ArrayNode carried = JsonNodeFactory.instance.arrayNode();

  final StateCatalog catalog;

  private final Plan plan;

  Upgrade(Plan plan, ControlTopic control) {
    this.plan = plan;
    this.catalog = new StateCatalog(control);
    plan.upgrades().renames().forEach(this::rename);
    List.copyOf(catalog.live.keySet()).stream()
        .filter(name -> !plan.states().containsKey(name))
        .forEach(this::drop);
    plan.states().values().stream()
        .filter(state -> !state.serves() && !catalog.live.containsKey(state.name()))
        .forEach(state -> checkLacksNoRows(state, control));
    Registry.outlineIn(control).ifPresent(this::checkSameTables);
    plan.stages().forEach(stage -> stage.states().forEach(state -> keep(state, stage)));
    Registry.outlineIn(control).ifPresent(this::rewire);
  }

  boolean exclusive() {
    return changes.stream().anyMatch(Change::exclusive);
  }

  private void add(String name, ObjectNode claim, String description, boolean exclusive) {
    catalog.apply(name, claim);
    changes.add(new Change(StateCatalog.SUBJECT + name, claim, description, exclusive));
  }

  private void rename(String from, String to) {
    for (String name : List.copyOf(catalog.live.keySet())) {
      StateCatalog.Entry entry = requireNonNull(catalog.live.get(name));
      String renamed = to + name.substring(StateSpec.ownerOf(name).length());
      if (!StateSpec.ownerOf(name).equals(from) || name.equals(PendingRecords.state(from).name())) {
        continue;
      }
      if (catalog.live.containsKey(renamed)
          || entry.kind().equals(StateKind.BuiltIn.CALLS.text())) {
        throw new SemelException(
            "The state '%s' cannot be renamed: %s."
                .formatted(
                    name,
                    catalog.live.containsKey(renamed)
                        ? "'" + renamed + "' is stored too"
                        : "the name of an async step is in its idempotency keys"));
      }
      add(
          name,
          StateCatalog.change("rename").put("id", entry.id()).put("to", renamed),
          "The state '%s' is renamed '%s'.".formatted(name, renamed),
          true);
    }
  }

  private void drop(String name) {
    StateCatalog.Entry entry = requireNonNull(catalog.live.get(name));
    Set<String> drops = plan.upgrades().drops();
    boolean room = name.equals(PendingRecords.state(entry.stage()).name());
    if (room && !drops.contains(name)) {
      throw new SemelException(
          ("Records of the stage '%s' may be waiting for a call or a retry, and it now has neither. Run the earlier version with --to-end --keep-open,"
                  + " then declare dropState(\"%s\").")
              .formatted(entry.stage(), name));
    }
    if (!room && !drops.contains(StateSpec.ownerOf(name)) && !OPTIONAL.matcher(name).matches()) {
      throw new SemelException(
          ("The state '%1$s' is stored, and is no longer in the pipeline, so its data would be left behind. Declare"
                  + " renameState(\"%1$s\", ...) if it has a new name, or dropState(\"%1$s\") to have it deleted.")
              .formatted(StateSpec.ownerOf(name)));
    }
    add(
        name,
        StateCatalog.change("drop").put("id", entry.id()),
        "The state '%s' is deleted.".formatted(name),
        true);
  }

  private void checkLacksNoRows(StateSpec state, ControlTopic control) {
    for (TableLineage.Root root : plan.lineage().rootsOf(state, catalog.live::containsKey)) {
      String topic = root.topic();
      if (topic == null
          ? catalog.live.containsKey(root.state())
          : !catalog.justReset && !control.flags(KnownTopics.COMMITTED + topic + "/").isEmpty()) {
        throw new SemelException(
            "The step '%s' is new, and would lack the rows that the table %s has had so far. %s"
                .formatted(
                    state.name(),
                    topic == null
                        ? "'" + StateSpec.ownerOf(root.state()) + "'"
                        : "in the topic " + topic,
                    computeAfresh()));
      }
    }
  }

  private void checkSameTables(Outline before) {
    plan.outline()
        .rows()
        .states()
        .forEach(
            (state, topics) -> {
              List<String> stored = before.rows().states().getOrDefault(state, topics);
              if (catalog.live.containsKey(state) && !stored.equals(topics)) {
                throw new SemelException(
                    "The step '%s' has the rows of %s, and would now get those of %s. %s"
                        .formatted(StateSpec.ownerOf(state), stored, topics, computeAfresh()));
              }
            });
  }

  private String computeAfresh() {
    return "Compute the state afresh with: semel replay %s --to earliest --reset-state"
        .formatted(plan.pipeline());
  }

  private void keep(StateSpec state, Stage stage) {
    String name = state.name();
    Format format = Format.of(state.contents());
    int version = plan.codecs().version(name);
    StateCatalog.Entry stored = catalog.live.get(name);
    ObjectNode typed =
        StateCatalog.change(stored == null ? "add" : "format").put("version", version);
    typed.set("type", ControlTopic.toJson(format.kinds()));
    if (stored == null) {
      typed
          .put("id", catalog.nextId())
          .put("stage", stage.name())
          .put("kind", state.kind().text())
          .set("keys", ControlTopic.toJson(keysOf(stage).kinds()));
      add(
          name,
          typed,
          state.serves() ? "" : "The state '%s' is new, and starts empty.".formatted(name),
          false);
      return;
    }
    checkPlace(state, stage, stored);
    String kind = state.kind().text();
    if (!kind.equals(stored.kind())) {
      add(
          name,
          StateCatalog.change("kind").put("id", stored.id()).put("kind", kind),
          "The state '%s' goes on as a %s.".formatted(name, kind),
          true);
    }
    int latest = stored.formats().lastKey();
    stored
        .formats()
        .forEach((earlier, old) -> checkReadable(name, earlier, old, version, format, latest));
    if (version > latest) {
      add(
          name,
          typed.put("id", stored.id()),
          "The state '%s' is migrated to version %d, %s.".formatted(name, version, format),
          true);
    } else if (!format.equals(stored.formats().get(latest))) {
      add(
          name,
          typed.put("id", stored.id()),
          "The state '%s' is widened to %s.".formatted(name, format),
          true);
    }
  }

  private static Format keysOf(Stage stage) {
    return Format.of(List.of(stage.keys().keys()));
  }

  private void checkPlace(StateSpec state, Stage stage, StateCatalog.Entry stored) {
    if (!stored.stage().equals(stage.name())
        && stage.received().stream()
            .anyMatch(shuffle -> shuffle.content() == ShuffleSpec.Content.MESSAGES)) {
      throw new SemelException(
          "The step '%s' is stored with the stage '%s', and would move to '%s'. A table's join or group names its shuffles, so it cannot be renamed. %s"
              .formatted(
                  StateSpec.ownerOf(state.name()), stored.stage(), stage.name(), computeAfresh()));
    }
    if (!stored.stage().equals(stage.name())) {
      throw new SemelException(
          ("The state '%s' is stored with the stage '%s', and is now used in the stage '%s'. If that is the same stage, call"
                  + " inStage(\"%s\") on its flow; if not, give the state a new name, and drop the old.")
              .formatted(state.name(), stored.stage(), stage.name(), stored.stage()));
    }
    if (!stored.kind().equals(state.kind().text()) && !state.kind().succeeds(stored.kind())) {
      throw new SemelException(
          "The state '%s' is stored as a %s, and is now declared as a %s. Give it a new name, and drop the old."
              .formatted(state.name(), stored.kind(), state.kind().text()));
    }
    if ((!state.serves() || state.kind() == StateKind.BuiltIn.SHARES)
        && !stored.keys().equals(keysOf(stage))) {
      throw new SemelException(
          "The state '%s' is stored under keys of %s, and would be looked up by %s. Give it a new name, and drop the old."
              .formatted(state.name(), stored.keys(), keysOf(stage)));
    }
  }

  private void checkReadable(
      String name, int earlier, Format old, int version, Format format, int latest) {
    if (latest > version) {
      throw new SemelException(
          "The state '%s' is stored in version %d, %s, and this pipeline has version %d, %s. Run the newer one."
              .formatted(
                  name,
                  latest,
                  requireNonNull(catalog.live.get(name)).formats().get(latest),
                  version,
                  format));
    }
    Migration migration = plan.codecs().migrationsOf(name).get(earlier);
    Format reader = format;
    if (migration != null) {
      List<Serde<?>> serdes = new ArrayList<>(requireNonNull(plan.states().get(name)).contents());
      serdes.set(0, migration.serde());
      reader = Format.of(serdes);
    }
    if ((earlier < version && migration == null) || !old.readsAs(reader)) {
      throw new SemelException(
          "The state '%s' is stored as %s, and would be read as %s. %s it a new name and drop the old."
              .formatted(
                  name,
                  old,
                  reader,
                  requireNonNull(plan.states().get(name)).plain()
                      ? "If its values have changed, declare migrateState(\"%s\", %d, ...) with the serde that they were stored with. Or give"
                          .formatted(name, earlier)
                      : "Give"));
    }
  }

  /**
   * Two versions in which a changelog goes with different inputs could both own one of its
   * partitions.
   */
  private void rewire(Outline before) {
    Outline now = plan.outline();
    before.shuffles().stream()
        .filter(topic -> !before.stillReadBy(now, topic))
        .forEach(removedShuffles::add);
    before.stages().stream()
        .filter(
            old ->
                !old.states().isEmpty()
                    && now.stages().stream()
                        .anyMatch(
                            stage ->
                                stage.name().equals(old.name())
                                    && !Set.copyOf(stage.inputs())
                                        .equals(Set.copyOf(old.inputs()))))
        .forEach(moved::add);
    if (!moved.isEmpty() || !removedShuffles.isEmpty()) {
      add(
          "",
          StateCatalog.change("rewire")
              .put(
                  "to",
                  now.stages().stream()
                          .map(stage -> stage.name() + stage.inputs())
                          .toList()
                          .toString()
                      + now.shuffleTypes())
              .set("carried", carried),
          moved.isEmpty()
              ? "The shuffles " + removedShuffles + " are removed, or have another type."
              : "The stages "
                  + moved.stream().map(Outline.Part::name).toList()
                  + " have other inputs.",
          true);
    }
  }
}
