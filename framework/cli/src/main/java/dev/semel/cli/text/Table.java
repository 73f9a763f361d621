package dev.semel.cli.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lines of text in columns. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  /** A null is shown as a dash. */
  public Table row(@Nullable Object... cells) {
    rows.add(
        Stream.of(cells)
            .map(cell -> Printable.shortened(Objects.toString(cell, "-"), 260))
            .toList());
    return this;
  }

  public List<String> lines() {
    int[] widths = new int[rows.get(0).size()];
    rows.forEach(
        row -> Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length())));
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(
                        column ->
                            row.get(column)
                                + " ".repeat(2 + widths[column] - row.get(column).length()))
                    .collect(Collectors.joining())
                    .stripTrailing())
        .toList();
  }
}
