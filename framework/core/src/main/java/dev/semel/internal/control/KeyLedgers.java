package dev.semel.internal.control;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.internal.key.KeyLedger;
import dev.semel.internal.key.KeySpace;
import dev.semel.internal.key.Sighting;
import dev.semel.internal.plan.KeySpaces;
import dev.semel.internal.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Keeps the sightings of {@link KeyLedger}s in the control topic, as claims. */
final class KeyLedgers {
  private static final String FIELD = "sightings";
  private static final String GENERATION = "generation";

  private KeyLedgers() {}

  /** {@code tasks} gives the number for a stage's name. */
  static List<KeyLedger> of(
      Plan plan, StateCatalog catalog, ControlTopic control, ToIntFunction<String> tasks) {
    return plan.stages().stream()
        .flatMap(stage -> KeySpaces.guardedIn(stage).stream())
        .map(space -> of(space, catalog, control, tasks.applyAsInt(space.stage())))
        .toList();
  }

  /**
   * Sightings describe the keys of stored state, so they go by the id of the oldest. A new shuffle
   * writes and places keys anew, which is how an author mends a clash, so it starts them afresh.
   */
  static KeyLedger of(KeySpace space, StateCatalog catalog, ControlTopic control, int tasks) {
    int oldest =
        space.states().stream()
            .mapToInt(name -> requireNonNull(catalog.live.get(name)).id())
            .min()
            .orElseThrow();
    String subject = "keys/" + oldest + "/" + String.join(",", space.shuffles());
    int generation = new Rescales(control).of(space.stage()).number();
    return new KeyLedger(
        space,
        tasks,
        new KeyLedger.Log() {
          @Override
          public List<Sighting> read() {
            return control.claims(subject).stream()
                .filter(claim -> claim.subject().equals(subject))
                .flatMap(claim -> sightingsIn(claim.value(), generation))
                .toList();
          }

          @Override
          public void append(List<Sighting> sightings) {
            ObjectNode claim = ControlTopic.newValue().set(FIELD, ControlTopic.toJson(sightings));
            control.claim(
                List.of(
                    Map.entry(
                        subject, generation == 1 ? claim : claim.put(GENERATION, generation))));
          }
        });
  }

  private static Stream<Sighting> sightingsIn(JsonNode claim, int generation) {
    Stream<Sighting> all = Stream.of(ControlTopic.fromJson(claim.path(FIELD), Sighting[].class));
    return claim.path(GENERATION).asInt(1) == generation ? all : all.map(Sighting::moved);
  }
}
