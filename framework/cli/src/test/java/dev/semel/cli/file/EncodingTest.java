package dev.semel.cli.file;

import static dev.semel.cli.file.Fixture.DETECT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncodingTest {
  private static final String TABLE = "id,name\n1,Zoë €\n";
  private static final String ROW = "{\"id\":\"1\",\"name\":\"Zoë €\"}";
  private static final Charset WINDOWS = Charset.forName("windows-1252");

  private Fixture file;

  @BeforeEach
  void nameTheFile(@TempDir Path directory) {
    file = new Fixture(directory.resolve("data"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aByteOrderMarkNamesTheEncodingPlainOrZipped(Charset charset) throws IOException {
    byte[] content = ("\uFEFF" + TABLE).getBytes(charset);

    assertThat(file.json(content, DETECT)).containsExactly(ROW);
    assertThat(file.json(Fixture.gzip(content), DETECT)).containsExactly(ROW);
    assertThat(file.json(content, named(WINDOWS))).containsExactly(ROW);
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "GB18030", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
  void anyOtherFileNeedsItsEncodingNamed(Charset charset) throws IOException {
    for (String text : List.of(TABLE, ROW, "\"id\",\"name\"\n\"1\",\"Zoë €\"\n")) {
      byte[] content = text.getBytes(charset);

      assertThat(file.json(content, named(charset))).containsExactly(ROW);
      assertThatThrownBy(() -> file.rows(content, DETECT))
          .hasMessageContainingAll(", line ", "--encoding");
    }
  }

  @Test
  void utf16ThatIsAlsoValidUtf8IsNotReadAsThat() {
    assertThatThrownBy(() -> file.rows("a,b\n1,2\n".getBytes(UTF_16LE), DETECT))
        .hasMessageContainingAll("line 1: the line holds a zero byte", "--encoding");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void namesTheLineOfABadByteDeepInTheFile(String end) {
    String good = "id,name" + end + ("1,Ann" + end).repeat(100_000);

    assertThatThrownBy(() -> file.rows((good + "é,Zoë" + end).getBytes(WINDOWS), DETECT))
        .hasMessageContainingAll("line 100002: the bytes are not valid UTF-8", "--encoding");
  }

  @Test
  void refusesAByteThatTheNamedEncodingLacksAndACharacterThatIsCutOff() {
    assertThatThrownBy(() -> file.rows("a\nb\n\u0081\n".getBytes(ISO_8859_1), named(WINDOWS)))
        .hasMessageContaining("line 3: the bytes are not valid windows-1252");
    byte[] whole = "\uFEFFa\n€".getBytes(UTF_8);
    assertThatThrownBy(() -> file.rows(Arrays.copyOf(whole, whole.length - 1), DETECT))
        .hasMessageContainingAll("line 2: the bytes are not valid UTF-8", "byte order mark");
  }

  @Test
  void aReplacementCharacterInTheFileIsText() throws IOException {
    assertThat(file.json("a\n\uFFFD\n", DETECT)).containsExactly("{\"a\":\"\uFFFD\"}");
  }

  private static ReadOptions named(Charset charset) {
    return new ReadOptions(null, null, null, charset, null, null, false, false, NonData.REFUSED);
  }

  @Test
  void refusesGzipCutAtAnyByte() throws IOException {
    byte[] whole = Fixture.gzip(TABLE.getBytes(UTF_8));
    for (int length = 2; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> file.rows(cut, DETECT)).hasMessageContaining("truncated");
    }
  }

  @Test
  void refusesGzipWithAWrongChecksum() throws IOException {
    byte[] content = Fixture.gzip(TABLE.getBytes(UTF_8));
    content[content.length - 8]++;

    assertThatThrownBy(() -> file.rows(content, DETECT)).hasMessageContaining("damaged");
  }
}
