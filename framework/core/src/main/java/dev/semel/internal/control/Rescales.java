package dev.semel.internal.control;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.plan.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/**
 * What the control topic said of rescales when this was made. Immutable.
 *
 * <p>Each attempt has a number, and up to three records. The first claim on {@code rescale/N}
 * begins it. The first on {@code switch/N} decides it: the stage goes over to the copy, or the
 * attempt is abandoned. After a switch, the flag {@code rescaled/N} says that the shuffles and
 * offsets have followed. No worker starts from the beginning of an attempt until it is abandoned or
 * has that flag.
 */
public final class Rescales {
  static final String BEGUN = "rescale/";
  static final String DECIDED = "switch/";
  static final String ENDED = "rescaled/";
  static final String ABANDONED = "abandoned";

  /**
   * One attempt. Its changelogs are named after its number, so no other ever writes to them.
   *
   * @param changelogs the new topics, by stage. Any other than {@code stage} keeps its tasks
   * @param command differs for each run of the command
   */
  public record Attempt(
      int number, String stage, int from, int to, Map<String, String> changelogs, String command) {
    /** Returns the command that runs it again. */
    public String again(String pipeline) {
      return "semel rescale %s --stage %s --to %d --execute".formatted(pipeline, stage, to);
    }
  }

  /**
   * A stage since its last rescale.
   *
   * @param number starts at 1
   * @param tasks 0 in the first
   * @param redriven the offset of the redrive topic that all earlier tasks had reached
   * @param inputs as they were at the switch
   * @param placedState whether it still has the state that the rescale placed
   */
  public record Generation(
      int number,
      int tasks,
      long redriven,
      Map<String, RescaleLog.Input> inputs,
      boolean placedState) {
    private static final Generation FIRST = new Generation(1, 0, 0, Map.of(), false);

    /**
     * Returns the offsets below which a source's keys lie where a smaller count has put them, for
     * its first partitions.
     */
    public List<Long> grownAt(String source, Uuid id) {
      RescaleLog.Input input = inputs.get(source);
      return input != null && input.id().equals(id.toString()) ? input.offsets() : List.of();
    }
  }

  private final Map<Integer, Attempt> attempts = new TreeMap<>();

  /** By the attempt's number, whether it has switched. */
  private final Map<Integer, Boolean> decided = new HashMap<>();

  private final Map<String, Generation> generations = new HashMap<>();

  /** By stage, the attempt that its changelog is named after. */
  private final Map<String, Integer> changelogs = new HashMap<>();

  private final boolean lastEnded;

  Rescales(ControlTopic control) {
    control.claims("").forEach(this::apply);
    lastEnded = control.flagged(ENDED + attempts.size());
  }

  private Rescales() {
    lastEnded = false;
  }

  /** Returns those of a pipeline that has never run. */
  public static Rescales none() {
    return new Rescales();
  }

  private void apply(ControlTopic.Claim claim) {
    int last = attempts.size();
    if (claim.subject().equals(BEGUN + (last + 1))) {
      attempts.put(last + 1, ControlTopic.fromJson(claim.value(), Attempt.class));
    } else if (claim.subject().equals(DECIDED + last) && !decided.containsKey(last)) {
      boolean switched = !claim.value().path(ABANDONED).asBoolean();
      decided.put(last, switched);
      if (switched) {
        Attempt attempt = requireNonNull(attempts.get(last));
        // A stage without state has no copy, but may have left a changelog with the old count.
        changelogs.put(attempt.stage, last);
        attempt.changelogs.keySet().forEach(stage -> changelogs.put(stage, last));
        RescaleLog.Switch decision = ControlTopic.fromJson(claim.value(), RescaleLog.Switch.class);
        generations.put(
            attempt.stage,
            new Generation(
                of(attempt.stage).number + 1,
                attempt.to,
                decision.redriven(),
                decision.inputs(),
                true));
      }
    } else if (StateCatalog.resets(claim)) {
      generations.replaceAll(
          (stage, was) -> new Generation(was.number, was.tasks, 0, was.inputs, false));
    }
  }

  public Generation of(String stage) {
    return generations.getOrDefault(stage, Generation.FIRST);
  }

  public String changelogOf(String pipeline, String stage) {
    Integer number = changelogs.get(stage);
    return number == null
        ? Names.changelogTopic(pipeline, stage)
        : Names.changelogTopic(pipeline, stage, number);
  }

  /** Returns how many have switched. */
  public int count() {
    return generations.values().stream().mapToInt(generation -> generation.number - 1).sum();
  }

  /** Returns how many have begun. */
  public int attempts() {
    return attempts.size();
  }

  public boolean switched(Attempt attempt) {
    return decided.getOrDefault(attempt.number, false);
  }

  /** Returns the one that keeps workers from starting. */
  public Optional<Attempt> unfinished() {
    int last = attempts.size();
    return Optional.ofNullable(attempts.get(last))
        .filter(attempt -> !lastEnded && decided.getOrDefault(last, true));
  }

  /** Returns the changelogs of abandoned attempts. They may be gone already. */
  public List<String> abandonedChangelogs() {
    return attempts.values().stream()
        .filter(attempt -> !decided.getOrDefault(attempt.number, true))
        .flatMap(attempt -> attempt.changelogs.values().stream())
        .toList();
  }

  /** Likewise, those that a later one has replaced. */
  public List<String> replacedChangelogs(String pipeline) {
    List<String> present =
        changelogs.keySet().stream().map(stage -> changelogOf(pipeline, stage)).toList();
    return Stream.concat(
            changelogs.keySet().stream().map(stage -> Names.changelogTopic(pipeline, stage)),
            attempts.values().stream()
                .filter(this::switched)
                .flatMap(
                    attempt ->
                        Stream.concat(
                            attempt.changelogs.values().stream(),
                            Stream.of(
                                Names.changelogTopic(pipeline, attempt.stage, attempt.number)))))
        .distinct()
        .filter(topic -> !present.contains(topic))
        .toList();
  }

  /** Says in sentences that one is under way, and what to do. */
  public Optional<String> notice(String pipeline) {
    return unfinished()
        .map(
            attempt ->
                "A rescale of the pipeline %s is under way, and no instance starts until it has ended. If it was interrupted, %s."
                    .formatted(
                        pipeline,
                        switched(attempt)
                            ? "finish it with: " + attempt.again(pipeline)
                            : "give it up with semel rescale %s --abort --execute, or run it again: %s"
                                .formatted(pipeline, attempt.again(pipeline))));
  }

  public void checkNoneUnderWay(String pipeline) {
    notice(pipeline)
        .ifPresent(
            notice -> {
              throw new SemelException(notice);
            });
  }
}
