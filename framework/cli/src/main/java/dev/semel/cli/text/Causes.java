package dev.semel.cli.text;

import java.util.ArrayList;
import java.util.List;

/** Follows an exception to its causes, where Kafka's clients keep the useful part. */
public final class Causes {
  /** Also ends a chain that loops. */
  private static final int MAX_DEPTH = 8;

  private Causes() {}

  /** Returns {@code failure} and then its causes. */
  public static List<Throwable> chain(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable t = failure; t != null && chain.size() < MAX_DEPTH; t = t.getCause()) {
      chain.add(t);
    }
    return chain;
  }

  /** Returns the messages along the chain as one sentence, without repeats. */
  public static String describe(Throwable failure) {
    StringBuilder text = new StringBuilder();
    for (Throwable cause : chain(failure)) {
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
