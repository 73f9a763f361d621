package dev.semel.cli.file;

import static dev.semel.cli.text.Printable.quoted;
import static java.util.stream.Collectors.joining;

import dev.semel.cli.text.Printable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The names of a table's columns, which differ from each other.
 *
 * @param names one for each cell of the header, empty for a column with no name
 */
record Header(long line, List<String> names) {
  private static final int MAX_NAMES_SHOWN = 20;

  /** Includes the no-break space and stray byte order marks, which nobody can see in a name. */
  private static final Pattern PADDING = Pattern.compile("[\\s\\p{Z}\\uFEFF\\u200B]");

  static Header of(Cells row) {
    List<String> names = row.values().stream().map(Header::unpadded).toList();
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!name.isEmpty() && !seen.add(name)) {
        throw new BadFileException(
            row.line(),
            "two columns are named %s. Rename one, or give --header-line if this is not the header."
                .formatted(quoted(name)));
      }
    }
    return new Header(row.line(), names);
  }

  private static String unpadded(String name) {
    int start = 0;
    int end = name.length();
    while (start < end && isPadding(name, start)) {
      start++;
    }
    while (start < end && isPadding(name, end - 1)) {
      end--;
    }
    return name.substring(start, end);
  }

  private static boolean isPadding(String name, int index) {
    return PADDING.matcher(name).region(index, index + 1).matches();
  }

  /** Returns whether {@code row} has these names, as where one file was appended to another. */
  boolean isRepeatedBy(Cells row) {
    for (int column = 0; column < names.size(); column++) {
      String cell = column < row.size() ? row.values().get(column) : "";
      // A byte order mark before a quote makes that quote part of the cell.
      if (!cell.contains(names.get(column))
          || !unpadded(cell.replace("\"", "")).equals(names.get(column).replace("\"", ""))) {
        return false;
      }
    }
    return true;
  }

  /** Returns the count of columns up to the last that has a name. */
  int width() {
    return new Cells(line, names).width();
  }

  /**
   * Returns the index of the column for {@code --key}, whatever its case if that is unambiguous.
   */
  int keyColumn(String field) {
    List<String> named = names.stream().filter(name -> !name.isEmpty()).toList();
    List<String> matches =
        named.contains(field)
            ? List.of(field)
            : named.stream().filter(field::equalsIgnoreCase).toList();
    if (matches.size() == 1) {
      return names.indexOf(matches.get(0));
    }
    String shown =
        named.stream().limit(MAX_NAMES_SHOWN).map(Printable::quoted).collect(joining(", "));
    throw new BadFileException(
        line,
        "no column is named %s, as --key asks. The header has %s%s."
            .formatted(quoted(field), shown, named.size() > MAX_NAMES_SHOWN ? " and more" : ""));
  }
}
