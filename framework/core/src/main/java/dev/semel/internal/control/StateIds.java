package dev.semel.internal.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.SemelException;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.state.StateSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Gives each state's name the id that starts its stored keys. An id is never used for another name,
 * even after its state has left the pipeline.
 */
final class StateIds {
  private static final String SUBJECT = "state/";
  private static final int MAX_ID = 0xFFFE;

  private StateIds() {}

  /** Refuses a plan that would orphan or misread a stored state. Writes nothing. */
  static void check(Plan plan, ControlTopic control) {
    Map<String, JsonNode> known = known(control);
    for (Stage stage : plan.stages()) {
      for (StateSpec state : stage.states()) {
        JsonNode stored = known.get(state.name());
        if (stored != null) {
          check(state, stage, stored);
        }
      }
    }
  }

  private static void check(StateSpec state, Stage stage, JsonNode stored) {
    String storedStage = stored.path("stage").asText();
    if (!storedStage.equals(stage.name())) {
      throw new SemelException(
          ("The state '%s' is stored with the stage '%s', and is now used in the stage '%s'. If"
                  + " that is the same stage, call inStage(\"%s\") on its flow; if not, give the"
                  + " state a new name.")
              .formatted(state.name(), storedStage, stage.name(), storedStage));
    }
    String storedKind = stored.path("kind").asText();
    if (!storedKind.equals(state.kind())) {
      throw new SemelException(
          "The state '%s' is stored as a %s, and is now declared as a %s. Give it a new name."
              .formatted(state.name(), storedKind, state.kind()));
    }
  }

  /** Returns the id of each of the plan's states, claiming those that are new. */
  static Map<String, Integer> settle(Plan plan, ControlTopic control) {
    while (true) {
      check(plan, control);
      Map<String, JsonNode> known = known(control);
      int lastId = known.values().stream().mapToInt(StateIds::id).max().orElse(0);
      Map<String, Integer> ids = new HashMap<>();
      Map<String, ObjectNode> wanted = new LinkedHashMap<>();
      for (Stage stage : plan.stages()) {
        for (StateSpec state : stage.states()) {
          JsonNode stored = known.get(state.name());
          if (stored != null) {
            ids.put(state.name(), id(stored));
          } else if (++lastId > MAX_ID) {
            throw new SemelException("A pipeline can have " + MAX_ID + " states in its life.");
          } else {
            wanted.put(
                SUBJECT + state.name(),
                ControlTopic.newValue()
                    .put("id", lastId)
                    .put("stage", stage.name())
                    .put("kind", state.kind()));
          }
        }
      }
      if (wanted.isEmpty()) {
        return Map.copyOf(ids);
      }
      control.claim(wanted);
    }
  }

  /** A claim is void if an earlier one took its name or its id; its writer then claims again. */
  private static Map<String, JsonNode> known(ControlTopic control) {
    Map<String, JsonNode> byName = new HashMap<>();
    Set<Integer> taken = new HashSet<>();
    for (ControlTopic.Claim claim : control.claims(SUBJECT)) {
      String name = claim.subject().substring(SUBJECT.length());
      if (!byName.containsKey(name) && taken.add(id(claim.value()))) {
        byName.put(name, claim.value());
      }
    }
    return byName;
  }

  private static int id(JsonNode claim) {
    return claim.path("id").asInt();
  }
}
