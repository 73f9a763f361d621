package dev.semel.internal.aggregate;

import dev.semel.internal.copy.Copies;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.Immutability;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate, with its types erased. Its adder and merger may change their first argument.
 *
 * @param serde stores the accumulator
 * @param merger adds a second accumulator to the first, if the aggregate can do that
 * @param exposes whether the finisher would let the author's code change that accumulator
 * @param parts its sets and lists, which grow with the values; see {@link Accumulators}
 * @param fits false for an accumulator whose result overflows, as a later one's need not
 */
public record Fold(
    Serde<?> serde,
    Object initial,
    BiFunction<Object, @Nullable Object, Object> adder,
    @Nullable BinaryOperator<Object> merger,
    Function<Object, @Nullable Object> finisher,
    Predicate<Object> exposes,
    List<Part> parts,
    Predicate<Object> fits) {
  private static final Function<Object, @Nullable Object> AS_IT_IS = Objects::requireNonNull;

  /**
   * Returns a fold of the author's functions, whose accumulator is its result. Unless that cannot
   * hold a mutable object, each gets a second argument that is its own to keep.
   */
  public static Fold of(
      Serde<?> serde,
      Object initial,
      BiFunction<Object, @Nullable Object, Object> adder,
      @Nullable BinaryOperator<Object> merger) {
    boolean immutable = Immutability.holdsForAllLike(initial);
    return hiding(
            serde,
            initial,
            immutable ? adder : (accumulator, value) -> adder.apply(accumulator, Copies.of(value)),
            immutable || merger == null
                ? merger
                : (into, other) -> merger.apply(into, Objects.requireNonNull(Copies.of(other))),
            AS_IT_IS)
        .exposingIf(accumulator -> !Immutability.holdsForObject(accumulator));
  }

  /** Returns a fold whose result has no part of its accumulator that could be changed. */
  static Fold hiding(
      Serde<?> serde,
      Object initial,
      BiFunction<Object, @Nullable Object, Object> adder,
      @Nullable BinaryOperator<Object> merger,
      Function<Object, @Nullable Object> finisher) {
    return new Fold(serde, initial, adder, merger, finisher, any -> false, List.of(), any -> true);
  }

  Fold exposingIf(Predicate<Object> test) {
    return new Fold(serde, initial, adder, merger, finisher, test, parts, fits);
  }

  Fold fittingIf(Predicate<Object> test) {
    return new Fold(serde, initial, adder, merger, finisher, exposes, parts, test);
  }

  /** Returns a fold whose accumulator is this one bag. */
  Fold growing(ListSerde elements, @Nullable Choice choice) {
    return new Fold(
        serde,
        initial,
        adder,
        merger,
        finisher,
        exposes,
        List.of(new Part(List.of(), elements, choice)),
        fits);
  }

  /** Returns whether it counts ids. */
  public boolean hasSets() {
    return parts.stream().anyMatch(part -> part.choice() == null);
  }

  /** Returns whether it keeps values, so that a result takes time in proportion to those. */
  public boolean hasLists() {
    return parts.stream().anyMatch(part -> part.choice() != null);
  }

  /** Returns how many ids and values an accumulator holds. */
  public int elementsOf(Object accumulator) {
    int elements = 0;
    for (int i = 0; i < parts.size(); i++) {
      elements += parts.get(i).of(accumulator).own.size();
    }
    return elements;
  }

  /**
   * Returns a fold that stores the same, and gives what the function makes of this one's result.
   */
  public Fold map(Function<@Nullable Object, @Nullable Object> function) {
    return new Fold(
        serde, initial, adder, merger, finisher.andThen(function), exposes, parts, fits);
  }

  /** Returns a fold that leaves out the values that fail the test. */
  public Fold filter(Predicate<@Nullable Object> test) {
    return new Fold(
        serde,
        initial,
        (accumulator, value) -> test.test(value) ? add(accumulator, value) : accumulator,
        merger,
        finisher,
        exposes,
        parts,
        fits);
  }

  public Object add(Object accumulator, @Nullable Object value) {
    return Objects.requireNonNull(adder.apply(accumulator, value), "The aggregate returned null");
  }

  public Object merge(Object into, Object other) {
    if (merger == null) {
      throw new Rejection("it holds a partial aggregate, and the aggregate can no longer merge");
    }
    return Objects.requireNonNull(merger.apply(into, other), "The aggregate's merge returned null");
  }

  /** Returns the accumulator or a copy: one that can be finished while the given one lives on. */
  public Object snapshot(Object accumulator, ValueCodec codec) {
    return exposes.test(accumulator) ? codec.decode(codec.encode(accumulator)) : accumulator;
  }

  /** Returns whether the result is the accumulator, so that making it cannot fail. */
  public boolean finishesAsItIs() {
    return finisher.equals(AS_IT_IS);
  }

  public StateSpec state(String name, StateKind kind) {
    return new StateSpec(name, kind, serde, null, initial, 0)
        .showing(finisher, (stored, pages) -> whole(stored, name, pages));
  }

  /** As {@link Accumulators#whole}, for a query. */
  @SuppressWarnings("unchecked") // A page's serde makes a collection.
  private Object whole(Object stored, String name, StateSpec.PageReader reader) {
    Object whole = stored;
    for (Part part : parts) {
      Bag bag = part.of(stored);
      if (part.choice() != null && bag.hasRun()) {
        ValueCodec codec = part.pageCodec(reader.codecs(), name);
        List<Object> values = new ArrayList<>();
        for (byte[] page : reader.read(Pages.state(name), Pages.keyOfPages(bag.run), bag.pages)) {
          values.addAll((Collection<Object>) codec.decode(page));
        }
        values.addAll(bag.own);
        whole = part.with(whole, Accumulators.chosen(part, values));
      }
    }
    return whole;
  }

  public ValueCodec codec(OperatorContext context, String name) {
    return context.task().pipeline.codecs().of(name, serde, initial);
  }
}
