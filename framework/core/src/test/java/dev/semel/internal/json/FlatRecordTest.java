package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.semel.internal.json.flat.FlatReader;
import dev.semel.internal.json.flat.FlatRecord;
import dev.semel.internal.json.flat.FlatWriter;
import dev.semel.internal.json.flat.Scalar;
import dev.semel.internal.json.flat.Words;
import dev.semel.internal.json.jackson.StrictMapper;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.errors.SerializationException;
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

  record Fraction(float amount) {}

  record Numbers(double d, Double boxed, BigDecimal aDecimalWithAVeryLongName) {}

  record Nesting(String text) {
    @Override
    public String text() {
      return String.valueOf(
          JsonSerde.of(String.class).serializer().serialize("", text + text).length);
    }
  }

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
          "a long text that is all of it plain",
          "a long text, which ends in a quote\"",
          "a long text, which has a wide letter: Ł",
          "a long text, with half a pair: \ud800",
          "x".repeat(4_050),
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
          "1.",
          "-0.0",
          "0.10",
          ".5",
          "01.5",
          "12345678",
          "1234567890123456",
          "1234567890123456789",
          "123456789012345678.123456789012345678",
          "9007199254740993",
          "12:45678",
          "12/45678",
          "1.5.5",
          "3000000000null",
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

      int margin = random.nextInt(3) * 8;
      Object read =
          FlatReader.read(SHAPE, amid(json, margin, random), margin, margin + json.length);

      if (read != null) {
        taken++;
        assertThat(read)
            .as(() -> new String(json, UTF_8))
            .isEqualTo(StrictMapper.INSTANCE.readValue(json, All.class));
      }
    }
    assertThat(taken).isBetween(20_000, 80_000);
  }

  /** What lies around a range must not matter, however much it looks like a sequel. */
  private static byte[] amid(byte[] json, int margin, Random random) {
    byte[] all =
        pick(List.of("}", "\"", "7", " "), random).repeat(json.length + 2 * margin).getBytes(UTF_8);
    System.arraycopy(json, 0, all, margin, json.length);
    return all;
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        String.class,
        Long.class,
        Integer.class,
        Boolean.class,
        Double.class,
        BigDecimal.class
      })
  void takesAScalarAsJacksonDoes(Class<?> type) throws Exception {
    Random random = new Random(1);
    List<String> texts = new ArrayList<>(SCALARS);
    random
        .longs(2_000)
        .forEach(
            n ->
                texts.add(
                    (n >> random.nextInt(64)) + (n % 3 == 0 ? "." + random.nextInt(1_000) : "")));
    int taken = 0;
    for (String text : texts) {
      byte[] json = text.getBytes(UTF_8);
      Object read = FlatReader.read(Scalar.of(type), amid(json, 8, random), 8, 8 + json.length);
      if (read != null) {
        taken++;
        assertThat(read).as(text).isEqualTo(StrictMapper.INSTANCE.readValue(json, type));
        assertThat(FlatWriter.write(read)).isEqualTo(StrictMapper.INSTANCE.writeValueAsBytes(read));
      }
    }
    assertThat(taken).isGreaterThan(Number.class.isAssignableFrom(type) ? 500 : 1);
  }

  @Test
  void findsTheOneByteThatIsNotPlainWhereverItIs() {
    for (int length = 1; length < 140; length++) {
      for (int odd = 0; odd <= length; odd++) {
        byte[] text = "x".repeat(length).getBytes(UTF_8);
        if (odd < length) {
          text[odd] = new byte[] {'"', '\\', 0x1F, -1}[odd % 4];
        }

        assertThat(Math.min(length, Words.firstNotPlain(text, 0, length))).isEqualTo(odd);
      }
    }
  }

  @Test
  void takesFractionsAndLongNames() throws Exception {
    FlatRecord shape = FlatRecord.of(Numbers.class, StrictMapper.INSTANCE);
    Numbers plain = new Numbers(-0.25, null, new BigDecimal("12.500"));
    Numbers large = new Numbers(1e300, 1e-9, new BigDecimal("1E+5"));
    byte[] json = StrictMapper.INSTANCE.writeValueAsBytes(plain);

    assertThat(FlatWriter.write(shape, plain)).isEqualTo(json);
    assertThat(FlatReader.read(shape, json, 0, json.length)).isEqualTo(plain);
    assertThat(FlatWriter.write(shape, large))
        .isEqualTo(StrictMapper.INSTANCE.writeValueAsBytes(large));
    assertThat(FlatWriter.write(shape, new Numbers(Double.NaN, null, null))).isNull();
  }

  @Test
  void jacksonSeesOnlyTheRangeToo() {
    byte[] json = ("{\"text\":\"" + "x".repeat(5_000) + "\"}").getBytes(StandardCharsets.UTF_16BE);
    byte[] all = ByteBuffer.allocate(json.length + 200).position(100).put(json).array();
    var serde = (JsonSerde<Nesting>) JsonSerde.of(Nesting.class);

    assertThat(serde.read(all, 100, 100 + json.length)).isEqualTo(new Nesting("x".repeat(5_000)));
    assertThatThrownBy(() -> serde.read(all, 100, 98 + json.length))
        .isInstanceOf(SerializationException.class);
  }

  @Test
  void anAccessorMayWriteJsonItself() {
    assertThat(JsonSerde.of(Nesting.class).serializer().serialize("", new Nesting("abc")))
        .asString(UTF_8)
        .isEqualTo("{\"text\":\"8\"}");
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
