package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the fast path does not decline, it must do exactly as Jackson does. */
class FlatRecordTest {
  record All(String s, long l, int i, boolean b, Long boxedL, Integer boxedI, Boolean boxedB) {}

  record Renamed(@JsonProperty("other") String name) {}

  record WithGetter(long cents) {
    public boolean isEmpty() {
      return cents == 0;
    }
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  interface Tagged {}

  interface Hiding {
    @JsonIgnore
    String name();
  }

  record Typed(String name) implements Tagged {}

  record Hidden(String name) implements Hiding {}

  record Fraction(double amount) {}

  private static final FlatRecord SHAPE = FlatRecord.of(All.class, StrictMapper.INSTANCE);
  private static final List<String> TEXTS =
      List.of(
          "",
          "a",
          "a b/c~",
          "\"",
          "\\",
          "\n",
          "\u007f",
          "ü",
          "Ġ",
          "12345678\"",
          "1234567\\9",
          "😀",
          "x".repeat(5_000));
  private static final List<String> SCALARS =
      List.of(
          "0",
          "-0",
          "7",
          "-12",
          "007",
          "-",
          "1.0",
          "1e3",
          "2147483647",
          "2147483648",
          "-2147483649",
          "999999999999999999",
          "9223372036854775807",
          "9223372036854775808",
          "true",
          "false",
          "null",
          "truex",
          "nul",
          "\"\"",
          "\"15\"",
          "\"a\\n\"",
          "\"ü\"",
          "\"a long text, then ü\"",
          "\"0123456789\\\"\"",
          "[1]",
          "{}",
          "");

  @ParameterizedTest
  @ValueSource(
      classes = {
        Renamed.class,
        WithGetter.class,
        Typed.class,
        Hidden.class,
        Fraction.class,
        String.class
      })
  void leavesAnyOtherShapeToJackson(Class<?> type) {
    assertThat(FlatRecord.of(type, StrictMapper.INSTANCE)).isNull();
  }

  @Test
  void writesAsJacksonDoes() throws Exception {
    Random random = new Random(1);
    int taken = 0;
    for (int round = 0; round < 5_000; round++) {
      long number =
          random.nextInt(20) == 0 ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(64);
      All record =
          random.nextBoolean()
              ? new All(
                  pick(TEXTS, random),
                  number,
                  (int) number,
                  true,
                  -number,
                  Integer.MIN_VALUE,
                  false)
              : new All(null, number, (int) number, false, null, null, null);

      byte[] written = FlatWriter.write(SHAPE, record);

      if (written != null) {
        taken++;
        assertThat(written)
            .asString(UTF_8)
            .isEqualTo(StrictMapper.INSTANCE.writeValueAsString(record));
      }
    }
    assertThat(taken).isBetween(2_500, 4_000);
  }

  @Test
  void readsAsJacksonDoes() throws Exception {
    Random random = new Random(1);
    int taken = 0;
    for (int round = 0; round < 100_000; round++) {
      byte[] json = document(random);

      Object read = FlatReader.read(SHAPE, json);

      if (read != null) {
        taken++;
        assertThat(read)
            .as(() -> new String(json, UTF_8))
            .isEqualTo(StrictMapper.INSTANCE.readValue(json, All.class));
      }
    }
    assertThat(taken).isBetween(20_000, 80_000);
  }

  /** A valid document, then reordered, spaced, and damaged in up to a few places. */
  private static byte[] document(Random random) {
    List<String> fields =
        new ArrayList<>(
            List.of(
                "\"s\":\"text\"",
                "\"l\":-15",
                "\"i\":3",
                "\"b\":true",
                "\"boxedL\":null",
                "\"boxedI\":10",
                "\"boxedB\":false"));
    if (random.nextInt(4) == 0) {
      fields.remove(random.nextInt(fields.size()));
    }
    if (random.nextInt(3) == 0) {
      int index = random.nextInt(fields.size());
      fields.set(index, fields.get(index).replaceAll(":.*", ":") + pick(SCALARS, random));
    }
    if (random.nextInt(3) == 0) {
      fields.add(
          "\""
              + pick(List.of("extra", "", "l", "s", "S", "\\u006c"), random)
              + "\":"
              + pick(SCALARS, random));
    }
    if (random.nextBoolean()) {
      Collections.shuffle(fields, random);
    }
    StringBuilder text = new StringBuilder("{" + String.join(",", fields) + "}");
    while (random.nextInt(3) == 0) {
      text.insert(
          random.nextInt(text.length() + 1),
          pick(List.of(" ", " ", "\t", "\r\n", ",", "}", "\0"), random));
    }
    byte[] json = text.toString().getBytes(UTF_8);
    if (random.nextInt(5) == 0) {
      json[random.nextInt(json.length)] = (byte) random.nextInt(256);
    }
    return json;
  }

  private static String pick(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
