package dev.semel.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class RecordJsonTest {
  @Test
  void embedsJsonOnOneLineToTheDigit() {
    assertThat(withValue("{\r\n\"n\": 1.10}")).contains("\"value\":{  \"n\": 1.10},");
    assertThat(withValue("42")).contains("\"value\":42,");
  }

  @Test
  void showsAnythingElseAsText() {
    assertThat(withValue("")).contains("\"value\":\"\",");
    assertThat(withValue("{} x")).contains("\"value\":\"{} x\",");
    assertThat(withValue("1 2")).contains("\"value\":\"1 2\",");
    assertThat(withValue("[\"\\q\"]")).contains("\"value\":\"[");
    assertThat(withValue("é\033")).contains("\"value\":\"é\\u001B\",");
  }

  @Test
  void bytesThatAreNotTextGoUnderAnotherName() {
    byte[] binary = {(byte) 0xFF};
    var record = new ConsumerRecord<>("t", 1, 2, binary, binary);
    record.headers().add("h", "1".getBytes(UTF_8)).add("h", binary).add("none", null);

    assertThat(RecordJson.of(record))
        .isEqualTo(
            """
            {"topic":"t","partition":1,"offset":2,"timestamp":-1,"key_base64":"/w==",\
            "value_base64":"/w==","headers":[{"key":"h","value":"1"},\
            {"key":"h","value_base64":"/w=="},{"key":"none","value":null}]}""");
  }

  private static String withValue(String value) {
    return RecordJson.of(new ConsumerRecord<>("t", 0, 0, null, value.getBytes(UTF_8)));
  }
}
