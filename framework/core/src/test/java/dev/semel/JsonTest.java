package dev.semel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.semel.window.Windowed;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.errors.SerializationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
  record Payment(String id, long cents) {}

  record Checked(int amount) {
    Checked {
      if (amount < 0) {
        throw new IllegalArgumentException("negative amount");
      }
    }
  }

  record Order(
      @JsonProperty("order_id") String id,
      Instant at,
      ZonedDateTime local,
      BigDecimal price,
      Optional<String> note,
      List<Payment> payments,
      Map<String, Integer> counts) {}

  private static <T> T read(Class<T> type, String json) {
    return Json.serde(type).deserializer().deserialize("t", json.getBytes(UTF_8));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"id\":\"p\",\"cents\":15}",
        "{\"cents\":\"15\",\"id\":\"p\"}",
        "{\"id\":\"p\",\"extra\":{\"a\":[1,2.5]},\"cents\":15,\"more\":null}",
        "\uFEFF { \"id\" : \"\\u0070\",\r\n\"cents\" : 15 }\r\n"
      })
  void readsWhatIsPlainlyMeant(String json) {
    assertThat(read(Payment.class, json)).isEqualTo(new Payment("p", 15));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"id":"secret"}                                | the field 'cents' is missing or null
          {"id":"secret","cents":null}                   | the field 'cents' is missing or null
          {"id":"secret","cents":1.5}                    | the field 'cents' is not a valid long
          {"id":"secret","cents":1e2}                    | the field 'cents' is not a valid long
          {"id":"secret","cents":"1.5"}                  | the field 'cents' is not a valid long
          {"id":"secret","cents":""}                     | the field 'cents' is not a valid long
          {"id":"secret","cents":" "}                    | the field 'cents' is not a valid long
          {"id":"secret","cents":"null"}                 | the field 'cents' is
          {"id":"secret","cents":true}                   | the field 'cents' is not a valid long
          {"id":"p","cents":"secret"}                    | the field 'cents' is not a valid long
          {"id":"secret","cents":9223372036854775808}    | the field 'cents' is out of range for long
          {"id":["secret"],"cents":1}                    | the field 'id' is not a valid String
          {"id":"secret","cents":1} {}                   | text follows the JSON value
          {"id":"p","cents":1} secret                    | not valid JSON
          {"id":"secret","cents":1                       | not valid JSON
          secret                                         | not valid JSON
          ["secret"]                                     | the JSON is not a valid Payment
          null                                           | the JSON is null
          ``                                             | it is empty
          """)
  void refusesTheRestWithoutQuotingIt(String json, String reason) {
    assertThatThrownBy(() -> read(Payment.class, json))
        .isInstanceOf(SerializationException.class)
        .hasMessageContaining(reason)
        .message()
        .doesNotContain("secret");
  }

  @Test
  void refusesDeepNestingEvenInAnIgnoredField() {
    String json =
        "{\"id\":\"p\",\"cents\":1,\"x\":" + "[".repeat(200_000) + "]".repeat(200_000) + "}";

    assertThatThrownBy(() -> read(Payment.class, json))
        .hasMessageContainingAll("nesting depth", "200");
  }

  @Test
  void refusesBytesThatAreNotText() {
    assertThatThrownBy(
            () -> Json.serde(Payment.class).deserializer().deserialize("t", new byte[] {-1, -2, 0}))
        .isInstanceOf(SerializationException.class);
  }

  @Test
  void passesOnAConstructorsObjection() {
    assertThatThrownBy(() -> read(Checked.class, "{\"amount\":-1}"))
        .hasMessageContaining("negative amount");
  }

  @Test
  void namesANestedFieldButNotAMapsKey() {
    assertThatThrownBy(() -> read(Order.class, "{\"payments\":[{\"cents\":1},{}]}"))
        .hasMessage("the field 'payments[1].cents' is missing or null");
    assertThatThrownBy(() -> read(Order.class, "{\"counts\":{\"secret\":0.5}}"))
        .hasMessage("the field 'counts.*' is not a valid Integer");
  }

  @Test
  void readsBackWhatItWrote() {
    var order =
        new Order(
            "o1",
            Instant.parse("2013-01-01T10:00:00.123456789Z"),
            ZonedDateTime.parse("2013-01-01T05:00-05:00[America/New_York]"),
            new BigDecimal("1.50"),
            Optional.empty(),
            List.of(new Payment("ü\n\"😀", Long.MIN_VALUE)),
            Map.of("a", 1));

    String json = new String(Json.serde(Order.class).serializer().serialize("t", order), UTF_8);

    assertThat(json).contains("\"order_id\":\"o1\"", "\"at\":\"2013-01-01T10:00:00.123456789Z\"");
    assertThat(read(Order.class, json)).isEqualTo(order);
  }

  @Test
  void aTombstoneStaysNullAndAMissingReferenceIsNull() {
    assertThat(Json.serde(Payment.class).serializer().serialize("t", null)).isNull();
    assertThat(Json.serde(Payment.class).deserializer().deserialize("t", null)).isNull();
    assertThat(read(Payment.class, "{\"cents\":1}")).isEqualTo(new Payment(null, 1));
  }

  @Test
  void aWindowIsRefusedSinceItWouldBeWrittenEmpty() {
    assertThatThrownBy(() -> Topic.json("out", Windowed.class))
        .hasMessageContaining("A Windowed has no JSON form");
  }
}
