package dev.semel.cli;

import dev.semel.BadRecordException;
import dev.semel.SemelException;
import dev.semel.cli.text.Causes;
import dev.semel.cli.text.Printable;
import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.Fault;
import java.io.PrintWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The one place that shows a failure and picks the exit status. */
final class Failures {
  private static final int FAILED = 1;
  private static final int MISTYPED = 2;
  private static final int MAX_FRAMES = 60;

  private final PrintWriter err;

  Failures(PrintWriter err) {
    this.err = err;
  }

  int report(Throwable failure) {
    if (failure instanceof Output.ClosedException) {
      return 0;
    }
    boolean byUserCode =
        failure instanceof TopologyJars.ProviderFailure
            || (failure instanceof BadRecordException bad && bad.thrownByUserCode());
    show(
        byUserCode || failure instanceof SemelException || failure instanceof Fault
            ? failure.getMessage()
            : Causes.describe(failure));
    if (byUserCode && failure.getCause() != null) {
      showStack(failure.getCause());
    }
    return FAILED;
  }

  int reportUsage(ParameterException mistake) {
    show(mistake.getMessage());
    CommandLine command = mistake.getCommandLine();
    if (command.getParent() == null) {
      command.usage(err);
    } else {
      UnmatchedArgumentException.printSuggestions(mistake, err);
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return MISTYPED;
  }

  private void show(@Nullable String message) {
    err.println("semel: " + Printable.line(String.valueOf(message)));
  }

  /** Not {@code printStackTrace}: the messages may quote a record, escapes and all. */
  private void showStack(Throwable thrown) {
    String prefix = "";
    for (Throwable cause : CauseChain.of(thrown)) {
      err.println(prefix + Printable.line(cause.toString()));
      Arrays.stream(cause.getStackTrace())
          .limit(MAX_FRAMES)
          .forEach(frame -> err.println("\tat " + frame));
      prefix = "Caused by: ";
    }
  }
}
