package dev.semel.bench.check;

import dev.semel.bench.input.Input;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Checks final counts and sums per account in hopping windows. An account's windows must come in
 * order and with no gap, so an engine is credited only with input whose results have all come.
 */
public final class WindowCheck extends Check {
  private final Input input;
  private final int recordsPerFrame;
  private final int framesPerWindow;
  private final IntToLongFunction endOfFrame;
  private final int frames;
  private final int[][] counts;
  private final long[][] sums;

  /** For each account, the last frame of the next window that may come. */
  private final int[] next;

  /** For each frame, how many of the windows that end with it have not come. */
  private final int[] outstanding;

  private int wholeFrames;

  public WindowCheck(
      Input input, int recordsPerFrame, int framesPerWindow, IntToLongFunction endOfFrame) {
    this.input = input;
    this.recordsPerFrame = recordsPerFrame;
    this.framesPerWindow = framesPerWindow;
    this.endOfFrame = endOfFrame;
    frames = input.records() / recordsPerFrame;
    counts = new int[input.accounts()][frames];
    sums = new long[input.accounts()][frames];
    next = new int[input.accounts()];
    outstanding = new int[frames];
    for (int account = 0; account < input.accounts(); account++) {
      for (int index = input.first(account); index != Input.NONE; index = input.next(index)) {
        int own = index / recordsPerFrame;
        long cents = input.cents(index);
        for (int last = own; last < Math.min(frames, own + this.framesPerWindow); last++) {
          outstanding[last] += counts[account][last]++ == 0 ? 1 : 0;
          sums[account][last] += cents;
        }
      }
    }
  }

  @Override
  public int accept(@Nullable String key, @Nullable String value) {
    int account = key == null ? Input.NONE : input.account(key);
    if (account == Input.NONE) {
      return reject("The key " + key + " is not in the input.");
    }
    int last = next[account];
    while (last < frames && counts[account][last] == 0) {
      last++;
    }
    if (last == frames) {
      return reject("The key " + key + " has " + value + " after its last window.");
    }
    next[account] = last + 1;
    outstanding[last]--;
    while (wholeFrames < frames && outstanding[wholeFrames] == 0) {
      wholeFrames++;
    }
    String expected =
        "{\"end\":"
            + endOfFrame.applyAsLong(last)
            + ",\"count\":"
            + counts[account][last]
            + ",\"sum\":"
            + sums[account][last]
            + "}";
    return expected.equals(value)
        ? Input.NONE
        : reject("The key " + key + " has " + value + " in place of " + expected + ".");
  }

  @Override
  public long recordsAccountedFor() {
    return (long) wholeFrames * recordsPerFrame;
  }

  /** Windows that were still open at the stop are not missing, and earn no credit. */
  @Override
  Optional<String> missing() {
    return wholeFrames > 0 ? Optional.empty() : Optional.of("No window has come for every key.");
  }
}
