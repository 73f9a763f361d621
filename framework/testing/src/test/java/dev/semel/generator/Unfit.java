package dev.semel.generator;

/** Says that a case tests nothing: the API refuses it, or its input leaves its result open. */
public final class Unfit extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private Unfit(String need) {
    super("The case needs " + need, null, false, false);
  }

  public static void unless(boolean holds, String need) {
    if (!holds) {
      throw new Unfit(need);
    }
  }
}
