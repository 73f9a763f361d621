package dev.semel.cli.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random tables, saved in random dialects, read back with no word about the dialect. */
class RoundTripTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> PIECES =
      List.of(
          "a", "Zoë", "7", "1.5", " ", ",", ";", "\t", "|", "\"", "\n", "\r", "\\", "#", "東", "😀");

  /** Random cells may look like units or a remark. */
  private static final ReadOptions KEEP_ALL =
      new ReadOptions(
          null,
          null,
          null,
          UTF_8,
          null,
          null,
          false,
          false,
          new NonData(NonData.Action.KEEP, Set.of(), Set.of()));

  @Test
  void everyCellComesBack(@TempDir Path directory) throws IOException {
    long firstSeed = Long.getLong("seed", 0);
    for (long seed = firstSeed; seed < firstSeed + Long.getLong("tables", 400); seed++) {
      try {
        roundTrip(new Random(seed), new Fixture(directory.resolve("table")));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Repeat with -Dseed=" + seed, e);
      }
    }
  }

  private static void roundTrip(Random random, Fixture file) throws IOException {
    Dialect dialect =
        new Dialect(
            pick(random, List.of(",", ";", "\t", "|")),
            pick(random, List.of("\n", "\r\n", "\r")),
            random.nextBoolean(),
            random.nextInt(4) == 0);
    List<String> names = new ArrayList<>();
    for (int columns = 2 + random.nextInt(5); names.size() < columns; ) {
      names.add(pick(random, List.of("id", "naïve name", "say \"hi\"")) + names.size());
    }
    StringBuilder text = new StringBuilder();
    if (random.nextInt(4) == 0) {
      text.append("A title").append(dialect.lineEnd().repeat(2));
    }
    text.append(dialect.row(names));
    List<JsonNode> expected = new ArrayList<>();
    for (int rows = 1 + random.nextInt(12); expected.size() < rows; ) {
      List<String> cells = names.stream().map(name -> cell(random)).toList();
      text.append(dialect.row(cells)).append(random.nextInt(8) == 0 ? dialect.lineEnd() : "");
      if (!cells.stream().allMatch(String::isBlank)) {
        ObjectNode row = JSON.createObjectNode();
        for (int i = 0; i < cells.size(); i++) {
          row.put(names.get(i), cells.get(i).isEmpty() ? null : cells.get(i));
        }
        expected.add(row);
      }
    }
    String encoding = pick(random, List.of("UTF-8", "UTF-16", "x-UTF-16LE-BOM"));
    byte[] bytes = text.toString().getBytes(Charset.forName(encoding));

    List<JsonNode> actual = new ArrayList<>();
    for (String row : file.json(random.nextBoolean() ? bytes : Fixture.gzip(bytes), KEEP_ALL)) {
      actual.add(JSON.readTree(row));
    }

    assertThat(actual).isEqualTo(expected);
  }

  private record Dialect(String delimiter, String lineEnd, boolean quoteAll, boolean trailing) {
    String row(List<String> cells) {
      return cells.stream()
          .map(this::written)
          .collect(joining(delimiter, "", (trailing ? delimiter : "") + lineEnd));
    }

    String written(String cell) {
      boolean plain =
          !quoteAll
              && cell.equals(cell.strip())
              && cell.chars().noneMatch(c -> (delimiter + "\"\r\n").indexOf(c) >= 0);
      return plain ? cell : '"' + cell.replace("\"", "\"\"") + '"';
    }
  }

  private static String cell(Random random) {
    return random
        .ints(random.nextInt(5), 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(joining());
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
