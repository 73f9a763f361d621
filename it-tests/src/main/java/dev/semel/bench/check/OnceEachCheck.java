package dev.semel.bench.check;

import dev.semel.bench.input.Input;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Checks a job that writes one output, in any order, for some records of its input. */
public final class OnceEachCheck extends Check {
  /** Returns the output for the record at an index, or null if it has none. */
  public interface Reference {
    @Nullable String value(int index, IntPredicate given);
  }

  private final int records;
  private final ToIntFunction<String> indexOfOutput;
  private final IntFunction<String> keys;
  private final Reference reference;
  private final BitSet seen = new BitSet();

  /** {@code indexOfOutput} may throw on a value that it cannot read. */
  public OnceEachCheck(
      int records,
      ToIntFunction<String> indexOfOutput,
      IntFunction<String> keys,
      Reference reference) {
    this.records = records;
    this.indexOfOutput = indexOfOutput;
    this.keys = keys;
    this.reference = reference;
  }

  /** Returns the digits that follow a field's start, such as {@code "id":"p}. */
  public static int numberAfter(String start, String json) {
    int from = json.indexOf(start) + start.length();
    int to = from;
    while (to < json.length() && Character.isDigit(json.charAt(to))) {
      to++;
    }
    return Integer.parseInt(json, from, to, 10);
  }

  @Override
  public int accept(@Nullable String key, @Nullable String value) {
    int index;
    try {
      index = value == null ? Input.NONE : indexOfOutput.applyAsInt(value);
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      index = Input.NONE;
    }
    if (value == null
        || index < 0
        || index >= records
        || !given(index)
        || !value.equals(reference.value(index, this::given))
        || !keys.apply(index).equals(key)) {
      return reject("The key " + key + " has " + value + ", which no record yields.");
    }
    if (seen.get(index)) {
      return reject("The key " + key + " has " + value + " twice.");
    }
    seen.set(index);
    return index;
  }

  @Override
  Optional<String> missing() {
    for (int index = seen.nextClearBit(0); index < records; index = seen.nextClearBit(index + 1)) {
      String expected = given(index) ? reference.value(index, this::given) : null;
      if (expected != null) {
        return Optional.of("The output " + expected + " is missing.");
      }
    }
    return Optional.empty();
  }
}
