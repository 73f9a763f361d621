package dev.semel.bench.check;

import dev.semel.bench.input.Input;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Compares a job's output, as text, with what its input calls for. For one thread and one run. */
public abstract class Check {
  private IntPredicate given = index -> true;
  private @Nullable String firstProblem;

  /** Takes the next output, and returns the index of its input, or {@link Input#NONE}. */
  public abstract int accept(@Nullable String key, @Nullable String value);

  /** Names an output that the input calls for and that has not come, if there is one. */
  abstract Optional<String> missing();

  /** Returns how many input records the output so far accounts for, if it can tell. */
  public long recordsAccountedFor() {
    throw new UnsupportedOperationException("This job's progress is in its offsets.");
  }

  /** Notes that the engine got only some of the input: a start of each partition. */
  public final void limitInputTo(IntPredicate indexes) {
    given = indexes;
  }

  final boolean given(int index) {
    return given.test(index);
  }

  public final int reject(String problem) {
    if (firstProblem == null) {
      firstProblem = problem;
    }
    return Input.NONE;
  }

  /** Returns the first thing that is wrong, given that the output has ended. */
  public final Optional<String> problem() {
    return firstProblem != null ? Optional.of(firstProblem) : missing();
  }
}
