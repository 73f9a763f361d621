package dev.semel;

import java.util.Set;

/** Names a step after the author's line of code that added it. */
final class CallSite {
  private static final Set<String> OWN =
      Set.of(
          CallSite.class.getName(),
          Flow.class.getName(),
          Debezium.class.getName(),
          Table.class.getName(),
          TableSteps.class.getName(),
          Pipeline.class.getName(),
          Place.class.getName(),
          KeyedSteps.class.getName(),
          CallSteps.class.getName());

  private CallSite() {}

  static String of(String kind) {
    return StackWalker.getInstance()
        .walk(frames -> frames.filter(frame -> !OWN.contains(frame.getClassName())).findFirst())
        .filter(frame -> frame.getFileName() != null)
        .map(frame -> kind + " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
        .orElse(kind);
  }
}
