package dev.semel.internal.control;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.SemelException;
import dev.semel.internal.commit.Stamp;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/**
 * The replays that the control topic has a record of. Each is a claim, and a flag once it has
 * ended. The claim of one that is abandoned is deleted.
 */
final class Replays {
  private static final String SUBJECT = "replay/";
  private static final String ENDED = "replayed/";

  /** The field of one that is an adoption, with the id of the application. */
  static final String ADOPTS = "adopts";

  /** The writer in the stamps of a replay, whose run is its number. */
  static final String WRITER = "replay";

  private final ControlTopic control;
  private final List<ControlTopic.Claim> all;

  /** The claims as they stood once one had been begun through this object. */
  private List<ControlTopic.Claim> withOwn = List.of();

  Replays(ControlTopic control) {
    this.control = control;
    this.all = control.claims(SUBJECT);
  }

  int count() {
    return all.size();
  }

  /**
   * One that only skips records does nothing again, so the calls after it keep their idempotency
   * keys.
   */
  int incarnation() {
    return (int) all.stream().filter(claim -> claim.value().path("repeats").asBoolean()).count();
  }

  /** Returns the latest, if it has not ended. It stands for any before it that have not. */
  Optional<JsonNode> unfinished() {
    return all.isEmpty() || control.flagged(ENDED + all.size())
        ? Optional.empty()
        : Optional.of(all.get(all.size() - 1).value());
  }

  boolean resetUnderWay() {
    return unfinished().filter(claim -> claim.path("reset").asBoolean()).isPresent();
  }

  /** Returns how many there are up to the last that has ended. */
  private int ended() {
    return IntStream.rangeClosed(1, all.size())
        .filter(number -> control.flagged(ENDED + number))
        .max()
        .orElse(0);
  }

  /** Returns whether a replay that has not ended wrote this stamp. */
  boolean unfinishedWrote(Stamp stamp) {
    return stamp.writer().equals(WRITER)
        && IntStream.rangeClosed(ended() + 1, all.size())
            .anyMatch(number -> stamp.run().equals(String.valueOf(number)));
  }

  /** Returns whether a replay that has not ended has reset the catalog of states. */
  boolean unfinishedChangedCatalog() {
    ControlTopic.Claim first = all.get(ended());
    return control.claims("").stream()
        .dropWhile(claim -> !claim.equals(first))
        .anyMatch(claim -> claim.subject().equals(StateCatalog.SUBJECT));
  }

  /**
   * Deletes the claims of those that have not ended, so that they count neither for idempotency
   * keys nor against dead letters.
   */
  void withdrawUnfinished() {
    control.delete(all.subList(ended(), all.size()).stream().map(ControlTopic.Claim::key).toList());
  }

  boolean adoptionUnderWay() {
    return unfinished().filter(claim -> claim.has(ADOPTS)).isPresent();
  }

  void checkNoAdoptionUnderWay(String pipeline) {
    if (adoptionUnderWay()) {
      throw new SemelException(
          "The pipeline %s is adopting the application %s. If that was interrupted, run semel adopt again, or give it up with semel replay %1$s --abandon."
              .formatted(pipeline, unfinished().orElseThrow().path(ADOPTS).asText()));
    }
  }

  void checkNoneUnderWay(String pipeline) {
    checkNoAdoptionUnderWay(pipeline);
    if (unfinished().isPresent()) {
      throw new SemelException(
          "A replay of the pipeline %s is under way. If it was interrupted, run it again, or give it up with semel replay %1$s --abandon."
              .formatted(pipeline));
    }
  }

  private Optional<JsonNode> lastReset() {
    return all.stream()
        .map(ControlTopic.Claim::value)
        .filter(value -> value.path("reset").asBoolean())
        .reduce((earlier, later) -> later);
  }

  /** Returns the offset of the redrive topic below which nothing is for the present state. */
  long redriveFloor() {
    return lastReset().map(reset -> reset.path("redrives").asLong()).orElse(0L);
  }

  Map<Integer, Long> outdatedDeadLetters(Uuid topicId) {
    Map<Integer, Long> ends = new HashMap<>();
    lastReset()
        .ifPresent(
            reset ->
                reset
                    .path("deadLetters")
                    .path(topicId.toString())
                    .properties()
                    .forEach(
                        end -> ends.put(Integer.valueOf(end.getKey()), end.getValue().asLong())));
    return ends;
  }

  void begin(ObjectNode replay) {
    control.claim(List.of(Map.entry(SUBJECT + (all.size() + 1), replay)));
    withOwn = control.claims(SUBJECT);
  }

  /** Throws if another has begun beside the one that was begun through this object. */
  void checkAlone() {
    control.refresh();
    List<ControlTopic.Claim> now = control.claims(SUBJECT);
    if (now.size() <= all.size()) {
      throw new SemelException(
          "The replay has been abandoned meanwhile. If it had begun to delete topics or to set offsets, run it again.");
    }
    if (now.size() != all.size() + 1 || !now.equals(withOwn)) {
      throw new SemelException(
          "Another replay has begun meanwhile. Once it has stopped, run the one that you want again.");
    }
  }

  /** Ends the one that was begun through this object. */
  void end() {
    checkAlone();
    control.set(ENDED + (all.size() + 1), ControlTopic.newValue());
  }
}
