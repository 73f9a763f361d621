package dev.semel.cli.file;

import static dev.semel.cli.file.Fixture.DETECT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
  @CsvSource({
    "UTF-8,true",
    "UTF-16LE,true",
    "UTF-16BE,true",
    "UTF-32LE,true",
    "UTF-32BE,true",
    "UTF-16LE,false",
    "UTF-16BE,false"
  })
  void detectsUnicodePlainOrZipped(Charset charset, boolean marked) throws IOException {
    byte[] content = ((marked ? "\uFEFF" : "") + TABLE).getBytes(charset);

    assertThat(file.json(content, DETECT)).containsExactly(ROW);
    assertThat(file.json(Fixture.gzip(content), DETECT)).containsExactly(ROW);
  }

  @Test
  void readsAnotherEncodingWhenItIsNamed() throws IOException {
    ReadOptions named = new ReadOptions(null, null, null, WINDOWS, null, null, false, false);

    assertThat(file.json(TABLE.getBytes(WINDOWS), named)).containsExactly(ROW);
  }

  @Test
  void namesTheLineOfABadByteDeepInTheFile() {
    byte[] content = ("id,name\r\n" + "1,Ann\r\n".repeat(100_000) + "2,Zoë\r\n").getBytes(WINDOWS);

    assertThatThrownBy(() -> file.rows(content, DETECT))
        .hasMessageContainingAll("line 100002: the byte 0xEB is not valid UTF-8", "--encoding");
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
