package dev.semel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.errors.SerializationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A number comes out as it went in, or its record is bad. */
@SuppressWarnings("ArrayRecordComponent") // No one compares them.
class JsonNumbersTest {
  record Untyped(Object any, Number number, JsonNode tree, List<Object> list) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  @JsonSubTypes(@JsonSubTypes.Type(value = Buffered.class, name = "b"))
  interface Kind {}

  record Buffered(Object any, JsonNode tree, BigDecimal exact, Byte small) implements Kind {}

  record Flat(double amount) {}

  record Typed(
      Byte b,
      Short s,
      Float f,
      Double d,
      Boolean truth,
      BigInteger whole,
      byte[] bytes,
      float[] floats,
      double[] doubles,
      List<Byte> list,
      Map<Byte, Float> map,
      OptionalDouble maybe,
      OptionalInt count,
      AtomicInteger atomic,
      AtomicLong wide,
      Instant at,
      OffsetDateTime offset,
      ZonedDateTime zoned,
      LocalDateTime local,
      LocalDate day,
      Duration span,
      @JsonFormat(without = JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS) Instant millis,
      @JsonFormat(pattern = "yyyyMMddHHmmss", timezone = "UTC") Instant digits) {}

  private static <T> T read(Class<T> type, String json) {
    return Json.serde(type).deserializer().deserialize("t", json.getBytes(UTF_8));
  }

  private static <T> String copy(Class<T> type, String json) {
    return new String(Json.serde(type).serializer().serialize("t", read(type, json)), UTF_8);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "19.900",
        "1.000000000000000001",
        "19.9",
        "100.0",
        "0.00",
        "-0.0",
        "0.0001",
        "12345678.5",
        "1.0E10",
        "1E+400",
        "1E-400",
        "9007199254740993",
        "123456789012345678901234567890"
      })
  void aNumberOfNoDeclaredTypeKeepsItsDigits(String number) {
    String json =
        "{\"any\":N,\"number\":N,\"tree\":{\"a\":[N]},\"list\":[{\"a\":N}]}".replace("N", number);

    for (Class<?> type :
        List.of(JsonNode.class, ObjectNode.class, Map.class, Object.class, Untyped.class)) {
      assertThat(copy(type, json)).as("as %s", type).isEqualTo(json);
    }
    assertThat(copy(Object.class, number)).isEqualTo(number);
    assertThat(copy(JsonNode.class, number)).isEqualTo(number);
  }

  @Test
  void anyNumberKeepsItsValueAndReadsTheSameASecondTime() {
    Random random = new Random(1);
    for (int round = 0; round < 5_000; round++) {
      String number =
          (random.nextLong() >> (12 + random.nextInt(52)))
              + (random.nextBoolean() ? "." + random.nextInt(1_000) : "")
              + (random.nextBoolean() ? "e" + (random.nextInt(12) - 8) : "");

      String copied = copy(Object.class, number);

      assertThat(new BigDecimal(copied)).as(number).isEqualByComparingTo(number);
      assertThat(read(Object.class, copied)).as(number).isEqualTo(read(Object.class, number));
    }
  }

  @Test
  void soDoesOneThatComesBeforeItsTypesName() {
    String fields =
        "\"any\":19.900,\"tree\":[1.000000000000000001,0.5],\"exact\":1.50,\"small\":-1";

    assertThat(copy(Kind.class, "{" + fields + ",\"kind\":\"b\"}"))
        .isEqualTo("{\"kind\":\"b\"," + fields + "}");
    assertThatThrownBy(() -> read(Kind.class, "{\"small\":200,\"kind\":\"b\"}"))
        .hasMessage("the field 'small' is out of range for byte");
  }

  @Test
  void aDoubleThatWritesTheSameDigitsStaysADouble() {
    assertThat(read(Object.class, "[19.9,1.0E10,5]")).isEqualTo(List.of(19.9, 1e10, 5));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          b       | 200                     | out of range for byte
          b       | "200"                   | out of range for byte
          b       | -129                    | 'b'
          s       | 40000                   | out of range for short
          s       | "40000"                 | not a valid Short
          f       | 1e39                    | out of range for float
          f       | -1e-50                  | out of range for float
          f       | 16777217                | out of range for float
          d       | 1e400                   | out of range for double
          d       | "-1e400"                | out of range for double
          d       | 0.01e-400               | out of range for double
          d       | 9007199254740993        | out of range for double
          truth   | 5                       | out of range for boolean
          whole   | 1.5                     | not a valid BigInteger
          bytes   | [1,200]                 | out of range for byte
          floats  | [1e39]                  | out of range for float
          doubles | ["1e400"]               | out of range for double
          doubles | [null]                  | missing or null
          list    | [255]                   | 'list[0]' is out of range for byte
          map     | {"200":1}               | has a key that is out of range for byte
          maybe   | 1e400                   | out of range for double
          count   | 3000000000              | out of range for int
          count   | 1.5                     | not a valid
          atomic  | 3000000000              | out of range for int
          at      | 1717243200000           | no time in seconds
          at      | "1717243200000"         | no time in seconds
          at      | 1717243200000.5         | no time in seconds
          at      | -86400000000            | no time in seconds
          at      | 1717243200000000000     | no time in seconds
          at      | 1e100                   | no time in seconds
          at      | 1717243200.0000000001   | no time in seconds
          offset  | 1717243200000           | no time in seconds
          zoned   | 1717243200000           | no time in seconds
          millis  | 1717243200000000        | no time in seconds
          local   | 1717243200000           | not a valid LocalDateTime
          day     | 20240601                | no date in days
          day     | 1717243200000           | no date in days
          span    | 1e100                   | out of range for Duration
          """)
  void aNumberThatItsTypeCannotHoldIsRefused(String field, String number, String reason) {
    assertThatThrownBy(() -> read(Typed.class, "{\"" + field + "\":" + number + "}"))
        .isInstanceOf(SerializationException.class)
        .hasMessageContainingAll("the field '" + field, reason)
        .message()
        .doesNotContain(number);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          b       | -128                    | -128
          f       | 52.52000659             | 52.520008
          f       | 16777218                | 1.6777218E7
          d       | 0.0e5                   | 0.0
          d       | "-Infinity"             | "-Infinity"
          d       | 0.10000000000000001     | 0.1
          d       | 123456789012345680000   | 1.2345678901234568E20
          truth   | 1                       | true
          bytes   | [1,-1]                  | "Af8="
          bytes   | "yA=="                  | "yA=="
          doubles | [0,1.5]                 | [0.0,1.5]
          wide    | "3000000000"            | 3000000000
          at      | 1717243200              | "2024-06-01T12:00:00Z"
          at      | 1717243200.25           | "2024-06-01T12:00:00.250Z"
          at      | -1.5                    | "1969-12-31T23:59:58.500Z"
          at      | 253402300799.000000000  | "9999-12-31T23:59:59Z"
          millis  | 1717243200000           | "2024-06-01T12:00:00Z"
          digits  | "20240601120000"        | "20240601120000"
          day     | 19875                   | "2024-06-01"
          span    | 1.5                     | "PT1.5S"
          """)
  void oneThatItCanHoldIsRead(String field, String number, String written) {
    assertThat(copy(Typed.class, "{\"" + field + "\":" + number + "}"))
        .contains("\"" + field + "\":" + written);
  }

  @Test
  void theFastPathRefusesTheSame() {
    assertThat(read(Flat.class, "{\"amount\":9007199254740992}").amount()).isEqualTo(0x1p53);
    assertThatThrownBy(() -> read(Flat.class, "{\"amount\":9007199254740993}"))
        .hasMessage("the field 'amount' is out of range for double");
    assertThatThrownBy(() -> read(Double.class, "9007199254740993"))
        .hasMessage("the JSON is out of range for double");
    assertThat(copy(BigDecimal.class, "19.900")).isEqualTo("19.900");
  }
}
