package dev.semel.bench.check;

import dev.semel.bench.input.Input;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Checks outputs that follow from single payments. It walks each account's payments in input order
 * as that account's outputs arrive.
 */
public final class OutputCheck extends Check {
  /** The value that a job should write for a payment. */
  public interface Reference {
    /** The count and the sum are the account's, up to and including the payment at the index. */
    String value(int index, long count, long sum);
  }

  private final Input input;
  private final Reference reference;
  private final boolean maySkip;
  private IntPredicate bad = index -> false;
  private final int[] nextIndex;
  private final int[] count;
  private final long[] sum;

  private OutputCheck(Input input, Reference reference, boolean maySkip) {
    this.input = input;
    this.reference = reference;
    this.maySkip = maySkip;
    nextIndex = new int[input.accounts()];
    count = new int[input.accounts()];
    sum = new long[input.accounts()];
    for (int account = 0; account < nextIndex.length; account++) {
      nextIndex[account] = input.first(account);
    }
  }

  /** Demands one output for each payment, in order per account. */
  public static OutputCheck everyRecord(Input input, Reference reference) {
    return new OutputCheck(input, reference, false);
  }

  /** As {@link #everyRecord}, but any output other than an account's last may be left out. */
  public static OutputCheck latestPerKey(Input input, Reference reference) {
    return new OutputCheck(input, reference, true);
  }

  /** Demands that these payments have no output and no effect. */
  public OutputCheck without(IntPredicate indexes) {
    bad = indexes;
    return this;
  }

  @Override
  public int accept(@Nullable String key, @Nullable String value) {
    int account = key == null ? Input.NONE : input.account(key);
    if (account == Input.NONE) {
      return reject("The key " + key + " is not in the input.");
    }
    while (nextIndex[account] != Input.NONE && given(nextIndex[account])) {
      int index = nextIndex[account];
      nextIndex[account] = input.next(index);
      if (bad.test(index)) {
        continue;
      }
      count[account]++;
      sum[account] += input.cents(index);
      String expected = reference.value(index, count[account], sum[account]);
      if (expected.equals(value)) {
        return index;
      }
      if (!maySkip) {
        return reject("The key " + key + " has " + value + " in place of " + expected + ".");
      }
    }
    return reject("The key " + key + " has " + value + ", which no remaining payment yields.");
  }

  @Override
  Optional<String> missing() {
    for (int next : nextIndex) {
      int index = next;
      while (index != Input.NONE && bad.test(index)) {
        index = input.next(index);
      }
      if (index != Input.NONE && given(index)) {
        return Optional.of(
            "The output of the key " + input.key(index) + " ends before payment " + index + ".");
      }
    }
    return Optional.empty();
  }
}
