package dev.semel.bench.check;

import dev.semel.bench.input.Input;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies the output as upserts, and compares the table that they give with the expected one. */
public final class TableCheck extends Check {
  /** Only the rows that differ from the expected ones. Null stands for a missing row. */
  private final Map<String, @Nullable String> wrong = new HashMap<>();

  private Map<String, String> expected = Map.of();

  /** Demands another table from now on. The output so far must have given the last. */
  public void expect(Map<String, String> table) {
    expected.forEach((key, row) -> note(key, row, table));
    table.keySet().stream()
        .filter(key -> !expected.containsKey(key))
        .forEach(key -> note(key, null, table));
    expected = table;
  }

  private void note(String key, @Nullable String row, Map<String, String> table) {
    if (Objects.equals(row, table.get(key))) {
      wrong.remove(key);
    } else {
      wrong.put(key, row);
    }
  }

  @Override
  public int accept(@Nullable String key, @Nullable String value) {
    if (key == null) {
      return reject("A row has no key.");
    }
    note(key, value, expected);
    return Input.NONE;
  }

  @Override
  Optional<String> missing() {
    return wrong.entrySet().stream()
        .findFirst()
        .map(
            row ->
                "%d rows are wrong. The key %s has %s in place of %s."
                    .formatted(
                        wrong.size(), row.getKey(), row.getValue(), expected.get(row.getKey())));
  }
}
