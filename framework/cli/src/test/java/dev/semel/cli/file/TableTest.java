package dev.semel.cli.file;

import static dev.semel.cli.file.Fixture.DETECT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.semel.SemelException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest {
  @TempDir Path directory;
  private Fixture file;

  @BeforeEach
  void nameTheFile() {
    file = new Fixture(directory.resolve("t.csv"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n1,Ann\n2,Bo\n",
        "id,name\r\n1,Ann\r\n2,Bo",
        "id,name\r1,Ann\r2,Bo\r",
        "\uFEFFid;name\n1;Ann\n2;Bo\n",
        "id\tname\n1\tAnn\n2\tBo\n",
        "id|name\n1|Ann\n2|Bo\n",
        "sep=:\nid:name\n1:Ann\n2:Bo\n",
        "\"id\";\"name\"\n\"1\";\"Ann\"\n\"2\";\"Bo\"",
        " id , name\u00a0\n1, \"Ann\" \n 2, Bo \n",
        "\n\nid,name\n\n1,Ann\n,\n   \n2,Bo\n,,,\n\n",
        "id,name,\n1,Ann,\n2,Bo\n",
        "id,name\n1,Ann,\n2,Bo,\n",
        ",id,,name\n,1,,Ann\n,2,,Bo\n",
        "People\nid,name\n1,Ann\n2,Bo\n",
        "People,\n,\nid,name\n1,Ann\n2,Bo\n",
        "People, 2024\n\nid;name\n1;Ann\n2;Bo\n",
        "# Exported today\n# By Ann\n# For Bo\n# Draft\nid,name\n1,Ann\n2,Bo\n",
      })
  void readsATableHoweverItWasSaved(String content) throws IOException {
    assertThat(file.json(content, DETECT))
        .containsExactly("{\"id\":\"1\",\"name\":\"Ann\"}", "{\"id\":\"2\",\"name\":\"Bo\"}");
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments("", "t.csv: the file is empty"),
        arguments("\n,\n", "the file has no header"),
        arguments("a,b\n1,2\n3\n", "line 3: the row has 1 cell, but the header on line 1 has 2"),
        arguments("a,b\n\"1\n\r\n\",2\n3,4,5\n6,7\n", "line 5: the row has 3 cells"),
        arguments("Title\n\na,b\n1,2\n3,4\n5\n", "line 6: the row has 1 cell"),
        arguments("a,b\nx,y,z\np,q,r\n", "line 2: the row has 3 cells"),
        arguments("name\nDoe, Jane\nRoe, Joe\n", "line 2: the row has 2 cells"),
        arguments("id,city,note\n1,Rome,x\n2,Oslo, NO,\n", "line 3: the row has 4 cells"),
        arguments("a,b\n1,2\n3,\"x\n4,5\n", "line 3: a quote opens in this row and never closes"),
        arguments("a,b\n1,\"x\"\"", "line 2: a quote opens"),
        arguments("a,b\n1,\"x\"y\n", "line 2: text follows the closing quote"),
        arguments("a,b,a \n1,2,3\n", "line 1: two columns are named 'a'"),
        arguments("a,,c\n1,2,3\n", "line 2: column 2 holds '2', but the header"),
        arguments("a,b;c\n1,2;3\n", "line 1: the delimiter could be ',' or ';'"),
        arguments("a\033[2J,a\033[2J\n", "named 'a\\u001b[2J'"),
        arguments("some\0binary,data\n", "not text"),
        arguments("PK\003\004....", "spreadsheet"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void namesTheLineAndTheCause(String content, String message) {
    assertThatThrownBy(() -> file.rows(content, DETECT))
        .isInstanceOf(SemelException.class)
        .hasMessageContaining(message);
  }

  @Test
  void refusesARowBeyondTheLimits() {
    String runaway = "a,b\n1,\"" + "x\n".repeat(Limits.ROW_CHARS);
    assertThatThrownBy(() -> file.rows(runaway, DETECT))
        .hasMessageContainingAll("line 2: the row is over the limit", "characters");
    assertThatThrownBy(() -> file.rows("a,b\n" + ",".repeat(Limits.COLUMNS), DETECT))
        .hasMessageContainingAll("line 2: the row is over the limit", "columns");
  }

  @Test
  void emptyCellsAndTheNullTextAreNullInValuesAndKeys() throws IOException {
    assertThat(file.rows("k,v\nx,NA\n,na\nNA,\"\"\n", ReadOptions.of("k", "NA")))
        .containsExactly(
            new Row(2, "x", "{\"k\":\"x\",\"v\":null}"),
            new Row(3, null, "{\"k\":null,\"v\":\"na\"}"),
            new Row(4, null, "{\"k\":null,\"v\":null}"));
  }

  @Test
  void anUnknownKeyListsTheColumns() {
    assertThatThrownBy(() -> file.rows("a,b\n", ReadOptions.of("c", null)))
        .hasMessageContaining("no column is named 'c', as --key asks. The header has 'a', 'b'.");
  }

  @Test
  void decimalCommasDoNotSplitASemicolonFile() throws IOException {
    assertThat(file.json("id;sum\n1;1,5\n2;2,5\n", DETECT))
        .containsExactly("{\"id\":\"1\",\"sum\":\"1,5\"}", "{\"id\":\"2\",\"sum\":\"2,5\"}");
  }

  @Test
  void saysWhenItSkipsATitle() throws IOException {
    file.rows("Report\n\nwho,weight\nAnn,60\nBo,70\n", DETECT);

    assertThat(file.notes).singleElement().asString().contains("the header is taken to be line 3");
  }

  @Test
  void namesOfGroupsAboveTheHeaderAreATitle() throws IOException {
    assertThat(file.json("Person,Size,\nwho,kg,cm\nAnn,60,170\n", DETECT))
        .containsExactly("{\"who\":\"Ann\",\"kg\":\"60\",\"cm\":\"170\"}");
    assertThatThrownBy(() -> file.rows("Person,Size\nwho,kg\nAnn,60\n", DETECT))
        .hasMessageContainingAll("line 2: the row looks like", "--header-line 2");
  }

  @Test
  void optionsSettleWhatTheContentLeavesOpen() throws IOException {
    ReadOptions options =
        new ReadOptions(null, null, null, UTF_8, ';', 2, true, true, NonData.REFUSED);

    assertThat(file.rows("\"x;y\na,b;c\n 1,2 ;\"3\n", options))
        .containsExactly(new Row(3, null, "{\"a,b\":\" 1,2 \",\"c\":\"\\\"3\"}"));
  }

  @Test
  void keepsTheUnnamedRowLabelsOfADataFrame() throws IOException {
    assertThat(file.json(",a\n0,x\n", DETECT)).containsExactly("{\"\":\"0\",\"a\":\"x\"}");
  }

  @Test
  void aFileNamedTsvPrefersTabs() throws IOException {
    assertThat(new Fixture(directory.resolve("t.TSV")).json("a,b\tc\n1,2\t3\n", DETECT))
        .containsExactly("{\"a,b\":\"1,2\",\"c\":\"3\"}");
  }
}
