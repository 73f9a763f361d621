package dev.semel.cli.file;

import java.util.Set;

/**
 * What to do with the rows of a table that are not data, such as totals and units.
 *
 * @param action for each row that looks so, unless its line is in one of the sets
 * @param skipLines the lines of rows to leave out, however they look
 * @param keepLines the lines of rows to load, however they look
 */
public record NonData(Action action, Set<Long> skipLines, Set<Long> keepLines) {
  static final NonData REFUSED = new NonData(Action.REFUSE, Set.of(), Set.of());

  /** The values of {@code --non-data}. */
  public enum Action {
    REFUSE,
    SKIP,
    KEEP
  }
}
