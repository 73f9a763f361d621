package dev.semel.cli.file;

import static dev.semel.cli.file.Fixture.DETECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonLinesTest {
  private Fixture file;

  @BeforeEach
  void nameTheFile(@TempDir Path directory) {
    file = new Fixture(directory.resolve("data"));
  }

  @Test
  void passesEachObjectOnAsWritten() throws IOException {
    String first = "{\"k\":1.10, \"n\":{\"k\":[12345678901234567890]}}";

    assertThat(file.rows("\uFEFF" + first + "\r\n  \r {\"k\":null} ", ReadOptions.of("k", null)))
        .containsExactly(new Row(1, "1.10", first), new Row(3, null, "{\"k\":null}"));
  }

  @Test
  void theNullTextAppliesToTopLevelStringsInLinesOfAnyLength() throws IOException {
    for (String padding : new String[] {"", "é".repeat(100_000)}) {
      String line = "{\"p\":\"" + padding + "\",\"k\": %1$s ,\"n\":[\"NA\"],\"z\":%1$s}";

      assertThat(file.rows(line.formatted("\"NA\""), ReadOptions.of("k", "NA")))
          .containsExactly(new Row(1, null, line.formatted("null")));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"k":1},        | text follows the JSON object
          {"k":1}{"k":2}  | text follows the JSON object
          {"k":1          | the line ends inside a JSON object
          {"k":NaN}       | bad JSON: Non-standard token 'NaN'.
          {"k":1,"k":2}   | bad JSON: Duplicate field 'k'
          [{"k":1}]       | this is an array
          42              | is not a JSON object
          {"other":1}     | no field is named 'k'
          {"k":[1]}       | holds an object or an array
          """)
  void namesTheLineAndTheCause(String line, String message) {
    assertThatThrownBy(() -> file.rows("{\"k\":0}\n" + line, ReadOptions.of("k", null)))
        .hasMessageContainingAll("line 2: ", message);
  }

  @Test
  void refusesALineBeyondTheLimits() {
    String deep = "{\"a\":" + "[".repeat(Limits.JSON_DEPTH) + "]".repeat(Limits.JSON_DEPTH) + "}";
    assertThatThrownBy(() -> file.rows(deep, DETECT)).hasMessageContaining("nesting depth");
    String wide = "{\"a\":\"" + "x".repeat(Limits.ROW_CHARS) + "\"}";
    assertThatThrownBy(() -> file.rows(wide, DETECT))
        .hasMessageContaining("line 1: the line is over the limit");
  }
}
