package dev.semel.generator;

/**
 * How a step's code fails.
 *
 * @param flakyOneIn one in so many values fails for a while; none if it is 0
 * @param runs what the first runs for such a value do: {@code x} throws, and {@code .} does not
 * @param badOneIn one in so many values always fails; none if it is 0
 * @param ownPolicy whether the step has the policies for that, in place of the pipeline
 */
public record Trouble(int flakyOneIn, String runs, int badOneIn, boolean ownPolicy) {
  static final Trouble NONE = new Trouble(0, "", 0, false);

  /** What a bad value throws. */
  static final class Bad extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Bad() {
      super("A bad value", null, false, false);
    }
  }

  boolean any() {
    return flakyOneIn > 0 || badOneIn > 0;
  }

  boolean isFlaky(String step, String value) {
    return flakyOneIn > 0 && Values.pick("flaky " + step, value, flakyOneIn) == 0;
  }

  public boolean isBad(String step, String value) {
    return badOneIn > 0 && Values.pick("bad " + step, value, badOneIn) == 0;
  }

  @Override
  public String toString() {
    return (flakyOneIn == 0
            ? ""
            : ", 1 value in %d throws at first (%s)".formatted(flakyOneIn, runs))
        + (badOneIn == 0 ? "" : ", 1 value in %d is bad".formatted(badOneIn))
        + (any() && ownPolicy ? ", with its own policies" : "");
  }
}
