package dev.semel.bench.input;

import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * A seeded sequence of payments, as JSON of about 100 bytes keyed by account. It opens with every
 * account once, in random order, so that all keys occur; each later payment goes to an account
 * drawn uniformly. The text is built by hand, so checks share no code with the engines. Immutable.
 */
public final class Input {
  /** Stands for "no such record" and "no such account". */
  public static final int NONE = -1;

  private static final long SEED = 20_130_101;

  private final int[] accountOf;
  private final int[] firstOfAccount;
  private final int[] nextOfSameAccount;

  public Input(int records, int accounts) {
    if (records < accounts) {
      throw new IllegalArgumentException(records + " records cannot reach every account.");
    }
    SplittableRandom random = new SplittableRandom(SEED);
    accountOf = new int[records];
    for (int i = 0; i < accounts; i++) {
      int swapped = random.nextInt(i + 1);
      accountOf[i] = accountOf[swapped];
      accountOf[swapped] = i;
    }
    for (int i = accounts; i < records; i++) {
      accountOf[i] = random.nextInt(accounts);
    }
    firstOfAccount = new int[accounts];
    Arrays.fill(firstOfAccount, NONE);
    nextOfSameAccount = new int[records];
    for (int i = records - 1; i >= 0; i--) {
      nextOfSameAccount[i] = firstOfAccount[accountOf[i]];
      firstOfAccount[accountOf[i]] = i;
    }
  }

  public int records() {
    return accountOf.length;
  }

  public int accounts() {
    return firstOfAccount.length;
  }

  /** Returns the index of the first payment to {@code account}. */
  public int first(int account) {
    return firstOfAccount[account];
  }

  /** Returns the index of the next payment to the same account, or {@link #NONE}. */
  public int next(int index) {
    return nextOfSameAccount[index];
  }

  public String key(int index) {
    return "a" + accountOf[index];
  }

  /** Returns the account whose key is exactly {@code key}, or {@link #NONE}. */
  public int account(String key) {
    try {
      int account = Integer.parseInt(key, 1, key.length(), 10);
      return account >= 0 && account < accounts() && key.equals("a" + account) ? account : NONE;
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      return NONE;
    }
  }

  public long cents(int index) {
    return new SplittableRandom(SEED + index).nextLong(-50_000, 50_000);
  }

  public String json(int index) {
    long reference = new SplittableRandom(SEED - index).nextLong() | Long.MIN_VALUE;
    return "{\"id\":\"p"
        + index
        + "\",\"account\":\"a"
        + accountOf[index]
        + "\",\"cents\":"
        + cents(index)
        + ",\"currency\":\"EUR\",\"memo\":\"invoice "
        + Long.toHexString(reference)
        + "\"}";
  }
}
