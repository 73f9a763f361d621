package dev.semel.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.kafka.common.Uuid;

/**
 * Says that a task has taken a redriven dead letter. It is committed with what that did, under the
 * key of its copy.
 *
 * @param redrives the id of the redrive topic
 * @param offset the copy's place in that topic
 * @param task the partition number of the task
 */
public record Receipt(Uuid redrives, long offset, int task, String segment) {

  public byte[] encode() {
    return ControlTopic.newValue()
        .put("redrives", redrives.toString())
        .put("offset", offset)
        .put("task", task)
        .put("segment", segment)
        .toString()
        .getBytes(UTF_8);
  }

  static Receipt decode(String topic, byte[] bytes) {
    JsonNode value = ControlTopic.parse(topic, bytes);
    return new Receipt(
        Uuid.fromString(value.path("redrives").asText()),
        value.path("offset").asLong(),
        value.path("task").asInt(),
        value.path("segment").asText());
  }
}
