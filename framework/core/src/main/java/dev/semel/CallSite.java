package dev.semel;

/** Names a step after the author's line of code that added it. */
final class CallSite {
  private CallSite() {}

  static String of(String kind) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .filter(
                        frame ->
                            !frame.getClassName().equals(CallSite.class.getName())
                                && !frame.getClassName().equals(Flow.class.getName()))
                    .findFirst())
        .filter(frame -> frame.getFileName() != null)
        .map(frame -> kind + " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
        .orElse(kind);
  }
}
