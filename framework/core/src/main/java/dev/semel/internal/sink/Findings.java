package dev.semel.internal.sink;

import java.util.List;

/**
 * What a sink has found in its database.
 *
 * @param problems a sentence for each thing that keeps it from writing
 * @param statements the SQL that would mend those
 * @param notes what is worth knowing, and stops nothing
 */
public record Findings(List<String> problems, List<String> statements, List<String> notes) {
  public static final Findings NONE = new Findings(List.of(), List.of(), List.of());

  /** Returns the problems and their remedy, as sentences. */
  public String refusal() {
    return String.join(" ", problems)
        + (statements.isEmpty()
            ? ""
            : " Semel alters no table of yours. This would mend it: "
                + String.join(" ", statements));
  }
}
