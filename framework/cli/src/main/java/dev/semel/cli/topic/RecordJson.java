package dev.semel.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Writes a record, whatever its bytes, as one line of JSON. */
final class RecordJson {
  private static final JsonFactory JSON = new JsonFactory();

  private RecordJson() {}

  static String of(ConsumerRecord<byte[], byte[]> record) {
    StringBuilder json = new StringBuilder(512).append("{\"topic\":");
    appendString(json, record.topic());
    json.append(",\"partition\":").append(record.partition());
    json.append(",\"offset\":").append(record.offset());
    json.append(",\"timestamp\":").append(record.timestamp());
    appendField(json, "key", record.key(), /* embedJson= */ false);
    appendField(json, "value", record.value(), /* embedJson= */ true);
    // A list, because a header's name may repeat.
    json.append(",\"headers\":[");
    String separator = "";
    for (Header header : record.headers()) {
      appendString(json.append(separator).append("{\"key\":"), header.key());
      appendField(json, "value", header.value(), /* embedJson= */ false);
      json.append('}');
      separator = ",";
    }
    return json.append("]}").toString();
  }

  private static void appendField(
      StringBuilder json, String name, byte @Nullable [] bytes, boolean embedJson) {
    json.append(",\"").append(name);
    if (bytes == null) {
      json.append("\":null");
      return;
    }
    String text;
    try {
      text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      appendString(json.append("_base64\":"), Base64.getEncoder().encodeToString(bytes));
      return;
    }
    json.append("\":");
    if (embedJson && isJson(text)) {
      // Valid JSON has line breaks only between tokens. The rest stays as written, to the digit.
      json.append(text.replace('\n', ' ').replace('\r', ' '));
    } else {
      appendString(json, text);
    }
  }

  private static void appendString(StringBuilder json, String text) {
    JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
    json.append('"');
  }

  private static boolean isJson(String text) {
    try (JsonParser parser = JSON.createParser(text)) {
      return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
    } catch (IOException e) {
      return false;
    }
  }
}
