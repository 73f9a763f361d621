package dev.semel.bench.check;

import dev.semel.bench.input.Input;
import java.util.BitSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks a running count and sum for each account, whose payments may be taken in any order. Each
 * output names its payment, and must follow from the account's output before it.
 */
public final class AnyOrderCheck extends Check {
  private final Input input;
  private final OutputCheck.Reference reference;
  private final BitSet seen = new BitSet();
  private final int[] count;
  private final long[] sum;

  public AnyOrderCheck(Input input, OutputCheck.Reference reference) {
    this.input = input;
    this.reference = reference;
    this.count = new int[input.accounts()];
    this.sum = new long[input.accounts()];
  }

  @Override
  public int accept(@Nullable String key, @Nullable String value) {
    int account = key == null ? Input.NONE : input.account(key);
    if (account == Input.NONE) {
      return reject("The key " + key + " is not in the input.");
    }
    int index = value == null ? Input.NONE : paymentOf(value);
    if (index < 0 || index >= input.records() || seen.get(index) || !input.key(index).equals(key)) {
      return reject("The key " + key + " has " + value + ", which no remaining payment yields.");
    }
    seen.set(index);
    count[account]++;
    sum[account] += input.cents(index);
    String expected = reference.value(index, count[account], sum[account]);
    return expected.equals(value)
        ? index
        : reject("The key " + key + " has " + value + " in place of " + expected + ".");
  }

  private static int paymentOf(String value) {
    try {
      return OnceEachCheck.numberAfter("\"id\":\"p", value);
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      return Input.NONE;
    }
  }

  @Override
  Optional<String> missing() {
    int index = seen.nextClearBit(0);
    return index < input.records()
        ? Optional.of(
            "The output of the key " + input.key(index) + " ends before payment " + index + ".")
        : Optional.empty();
  }
}
