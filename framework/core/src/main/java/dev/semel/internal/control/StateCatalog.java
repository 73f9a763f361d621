package dev.semel.internal.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.SemelException;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.state.Format;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * What the control topic says of states: the result of its claims on them, in the order of the log.
 * A claim that does not fit those before it is void, so instances that make the same change at once
 * agree. An id starts a state's stored keys, and is never used for another, even after a drop.
 */
final class StateCatalog {
  static final String SUBJECT = "state/";

  private static final int MAX_ID = 0xFFFE;

  /**
   * One state.
   *
   * @param keys of its stage's records
   * @param formats by version; any of them may still be stored
   */
  record Entry(
      int id, String stage, String kind, Format keys, NavigableMap<Integer, Format> formats) {}

  final Map<String, Entry> live = new TreeMap<>();
  final List<Entry> dropped = new ArrayList<>();
  final Map<TaskId, Carried> carried = new HashMap<>();
  private final Set<Integer> taken = new HashSet<>();
  private String context = "";

  /** Counts the changes that no running instance can go on after. */
  int revision;

  /** Whether the last claim has reset all state. */
  boolean justReset;

  StateCatalog(ControlTopic control) {
    control
        .claims(SUBJECT)
        .forEach(claim -> apply(claim.subject().substring(SUBJECT.length()), claim.value()));
  }

  void apply(String name, JsonNode claim) {
    justReset = claim.path("change").asText().equals("reset");
    int id = claim.path("id").asInt();
    Entry entry = live.get(name);
    switch (claim.path("change").asText("add")) {
      case "add" -> {
        if (entry == null && taken.add(id)) {
          live.put(
              name,
              new Entry(
                  id,
                  claim.path("stage").asText(),
                  claim.path("kind").asText(),
                  formatOf(claim.path("keys")),
                  new TreeMap<>(
                      Map.of(claim.path("version").asInt(1), formatOf(claim.path("type"))))));
        }
      }
      case "format" -> {
        int version = claim.path("version").asInt();
        if (entry != null && entry.id == id && version >= entry.formats.lastKey()) {
          Format format = formatOf(claim.path("type"));
          revision += format.equals(entry.formats.put(version, format)) ? 0 : 1;
        }
      }
      case "kind" -> {
        String kind = claim.path("kind").asText();
        if (entry != null && entry.id == id && !entry.kind.equals(kind)) {
          live.put(name, new Entry(id, entry.stage, kind, entry.keys, entry.formats));
          revision++;
        }
      }
      case "rename" -> {
        if (entry != null
            && entry.id == id
            && live.putIfAbsent(claim.path("to").asText(), entry) == null) {
          live.remove(name);
          revision++;
        }
      }
      case "drop" -> {
        if (entry != null && entry.id == id) {
          dropped.add(live.remove(name));
          revision++;
        }
      }
      case "rewire" -> {
        if (!context.equals(claim.path("to").asText())) {
          context = claim.path("to").asText();
          revision++;
          for (JsonNode task : claim.path("carried")) {
            carried.merge(
                new TaskId(task.path("stage").asText(), task.path("task").asInt()),
                new Carried(task.path("redriven").asLong(), task.path("watermark").asLong()),
                Carried::atLeast);
          }
        }
      }
      case "reset" -> {
        live.clear();
        dropped.clear();
        carried.clear();
        context = "";
        revision++;
      }
      default ->
          throw new SemelException(
              "The pipeline's states were changed by a newer Semel. Run the newer version.");
    }
  }

  private static Format formatOf(JsonNode type) {
    Map<String, String> kinds = new TreeMap<>();
    type.properties().forEach(field -> kinds.put(field.getKey(), field.getValue().asText()));
    return new Format(kinds);
  }

  int nextId() {
    int id = 1 + taken.stream().mapToInt(used -> used).max().orElse(0);
    if (id > MAX_ID) {
      throw new SemelException("A pipeline can have " + MAX_ID + " states in its life.");
    }
    return id;
  }

  static boolean resets(ControlTopic.Claim claim) {
    return claim.subject().equals(SUBJECT) && claim.value().path("change").asText().equals("reset");
  }

  static ObjectNode change(String kind) {
    return ControlTopic.newValue().put("change", kind);
  }
}
