package dev.semel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows of a table that are not data. */
class NonDataTest {
  private static final String HEADER = "who,city,kg,cm\n";
  private static final String ROWS = "Ann,Rome,60.5,170\nBo,Oslo,70,180\nCy,Bern,80,190\n";

  @TempDir Path directory;

  static Stream<Arguments> tables() {
    return Stream.of(
        below("Total,,210.5,540", "totals"),
        below("GRAND TOTAL:,,999,999", "totals"),
        below("Total,210.5", "totals"),
        below(",Total,210.5,", "totals"),
        below("Gesamt,,210.5,540", "totals"),
        below("合計,,210.5,540", "totals"),
        below("Total for March,,1,2", "totals"),
        below("Total of all,everywhere,211,7", "totals"),
        below("Average,,70.2,180", "totals"),
        below("Jumla,zote,210.5,540", "totals"),
        below(",,210.5,", "totals"),
        below("who,city,kg,cm", "the header again"),
        below("\uFEFF\"who\",\"city\",\"kg\",\"cm\"", "the header again"),
        below("Source: the clinic,,,", "a remark"),
        below("(3 rows)", "a remark"),
        arguments(HEADER + ROWS + "\n", "Figures are provisional,,,", "", "a remark"),
        above("Total,,210.5,540", "totals"),
        above(",,kg,cm", "units"),
        above(",,1000 t,m2", "units"),
        above("text,text,decimal,integer", "units"),
        above(",,-,-", "a rule or empty units"),
        above("---,----,--,--", "a rule"),
        arguments("who,weight\n", "-,kg", "Ann,60\n", "units"),
        arguments("day,price\n", "date,USD", "2024-01-01,$5\n2024-01-02,$6\n", "units"),
        arguments("a;b;c\nx;p;1.000,5\nx;q;2,25\n", "x;Summe;1.002,75", "y;p;4\n", "totals"),
        arguments("a,b\nx,\"$1,200\"\ny,(200)\n", "East Total,\"$1,000\"", "z,4\n", "totals"));
  }

  private static Arguments below(String row, String looks) {
    return arguments(HEADER + ROWS, row, "", looks);
  }

  private static Arguments above(String row, String looks) {
    return arguments(HEADER, row, ROWS, looks);
  }

  @ParameterizedTest
  @MethodSource("tables")
  void isRefusedByItsLineOrSkippedOnRequest(String before, String row, String after, String looks)
      throws IOException {
    String table = before + row + "\n" + after;
    long line = before.lines().count() + 1;

    Outcome refused = load(table);
    assertThat(refused.status()).isOne();
    assertThat(refused.err())
        .contains(
            "line " + line + ": the row looks like " + looks,
            "--skip-line " + line,
            "--keep-line " + line);

    Outcome clean = load(before + after);
    assertThat(clean.status()).isZero();
    assertThat(load(table, "--skip-line=" + line)).isEqualTo(clean);
    Outcome skipped = load(table, "--non-data=skip");
    assertThat(skipped.out()).isEqualTo(clean.out());
    assertThat(skipped.err()).contains("line " + line + " is skipped").hasLineCount(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--keep-line=2,4", "--non-data=keep"})
  void isKeptOnRequest(String flag) throws IOException {
    assertThat(load("who,weight\n-,kg\nAnn,60\nTotal,60\n", flag).out())
        .isEqualTo(
            """
            {"who":"-","weight":"kg"}
            {"who":"Ann","weight":"60"}
            {"who":"Total","weight":"60"}
            """);
  }

  @Test
  void eachSubtotalOfAReportIsFoundAndALineOverridesTheRest() throws IOException {
    String report =
        """
        region,firm,sales
        ,,EUR
        East,Acme,10
        East,Bolt,20
        East,Total,30
        West,Cog,5
        West,Total,5
        All,Total,35
        """;

    assertThat(load(report, "--non-data=skip").out()).hasLineCount(3).doesNotContain("Total");
    assertThat(load(report, "--non-data=skip", "--keep-line=7", "--skip-line=3").out().lines())
        .map(row -> row.replaceAll("\\D", ""))
        .containsExactly("20", "5", "5");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "film,year\nAlien,1979\nHeat,1995\nTotal Recall,1990\n",
        "id,kind,n\n1,part,4\n2,total,9\n3,sum,1\n",
        "id,n\n1,1\n2,1\n3,2\n",
        "who,in,out\nAnn,100,100\nBo,50,50\nCy,50,50\nDi,200,200\n",
        "stat,value\nmean,3\nmax,9\ncount,12\n",
        "who,score\nAnn,NA\nBo,3\nCy,4\n",
        "who,score\nAnn,-\nBo,3\nCy,4\n",
        "who,score\nAnn,\nBo,3\nCy,4\n",
        "who,score\nAnn,absent\nBo,3\nCy,4\nDi,absent\n",
        "who,score\nAnn,#DIV/0!\nBo,3\nCy,4\n",
        "who,score\nAnn,inf\nBo,3\nCy,4\n",
        "who,score\nAnn,<1\nBo,3\nCy,4\n",
        "who,score\nAnn,pending\nAnn,3\nCy,4\n",
        "who,score\nAnn,about 2\nBo,3\nCy,4\n",
        "key,value\nhost,db\nport,5432\n",
        "who,score\nAnn Lee,3\nBo Ek,\n",
        "who,score\n\nAnn Lee,3\n\nBo Ek,\n",
        "word\ntotal\nsum\n-\n",
        "country,2019,2020\nChad,15.9,16.4\n",
      })
  void dataThatOnlyResemblesItIsLoaded(String table) throws IOException {
    Outcome outcome = load(table);

    assertThat(outcome.err()).isEmpty();
    assertThat(outcome.out().lines())
        .hasSize((int) table.lines().filter(line -> !line.isEmpty()).count() - 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Ann,60\nBo,70\n", "Ann,1984\nBo,1990\n"})
  void aFirstRowOfDataIsNotTakenForTheHeader(String table) throws IOException {
    assertThat(load(table).err()).contains("line 1: the row holds a number", "--header-line 1");
    assertThat(load(table, "--header-line=1").out()).startsWith("{\"Ann\":\"Bo\"");
  }

  @Test
  void aLineThatCannotBeMeantIsAnError() throws IOException {
    assertThat(load(HEADER + ROWS, "--skip-line=5").err()).contains("line 5: --skip-line or");
    assertThat(load(HEADER + ROWS, "--skip-line=2", "--keep-line=2").err()).contains("same line");
    assertThat(load("{\"a\":1}\n", "--skip-line=1").err()).contains("this is JSON Lines");
  }

  private Outcome load(String table, String... flags) throws IOException {
    Path file = Files.writeString(directory.resolve("t.csv"), table);
    List<String> command = new ArrayList<>(List.of("load", file.toString(), "--dry-run"));
    command.addAll(List.of(flags));
    return Outcome.of(command.toArray(String[]::new));
  }
}
