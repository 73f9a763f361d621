package dev.semel.generator;

import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What is known of a flow before any record comes.
 *
 * @param lag how far the flow's watermark is behind that of its sources
 * @param topics the inputs that feed it
 */
public record Shape(Set<Trait> traits, long lag, Set<String> topics) {
  public enum Trait {
    TIMED,
    /** Each key's records are in one task. */
    KEYED,
    /** They may have been held back for a batch. */
    BATCHED,
    /** A step before it passes records on when a time has come. */
    FIRED,
    /** Its watermark is that of one source partition, and moves with each record. */
    PACED
  }

  static Shape ofTopic(String name) {
    return new Shape(Set.of(Trait.KEYED, Trait.PACED), 0, Set.of(name));
  }

  public boolean is(Trait trait) {
    return traits.contains(trait);
  }

  public boolean timed() {
    return is(Trait.TIMED);
  }

  public Shape with(Trait trait) {
    return having(one -> is(one) || one == trait);
  }

  public Shape without(Trait trait) {
    return having(one -> is(one) && one != trait);
  }

  private Shape having(Predicate<Trait> test) {
    return new Shape(
        Stream.of(Trait.values()).filter(test).collect(Collectors.toSet()), lag, topics);
  }

  public Shape lagging(long more) {
    return new Shape(traits, lag + more, topics);
  }

  public Shape merge(Shape other) {
    Set<String> both = new TreeSet<>(topics);
    both.addAll(other.topics);
    return new Shape(traits, Math.max(lag, other.lag), both)
        .having(
            trait ->
                switch (trait) {
                  case TIMED, KEYED -> is(trait) && other.is(trait);
                  case BATCHED, FIRED -> is(trait) || other.is(trait);
                  case PACED -> is(trait) && other.is(trait) && both.size() == 1;
                });
  }

  public Shape needKeys() {
    Unfit.unless(is(Trait.KEYED), "a shuffle after keyBy");
    return this;
  }

  public Shape needKeysAndTime() {
    Unfit.unless(timed(), "event time");
    return needKeys();
  }

  public Shape needTimers() {
    Unfit.unless(!(timed() && is(Trait.BATCHED)), "a sort between a batch and timers");
    return needKeys();
  }
}
