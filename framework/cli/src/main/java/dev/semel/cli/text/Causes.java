package dev.semel.cli.text;

import dev.semel.internal.model.CauseChain;

/** Words an exception with its causes, where Kafka's clients keep the useful part. */
public final class Causes {
  private Causes() {}

  /** Returns the messages along the chain as one sentence, without repeats. */
  public static String describe(Throwable failure) {
    StringBuilder text = new StringBuilder();
    for (Throwable cause : CauseChain.of(failure)) {
      String message = cause.getMessage();
      // The JDK's messages, such as a bare path, often mean little without their class.
      boolean fromKafka = cause.getClass().getName().startsWith("org.apache.kafka.");
      String part = fromKafka && message != null ? message : cause.toString();
      part = part.strip().replaceFirst("\\.$", "");
      if (text.indexOf(part) < 0) {
        text.append(text.isEmpty() ? "" : ": ").append(part);
      }
    }
    return text + ".";
  }
}
