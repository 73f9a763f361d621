package dev.semel.internal.debezium;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import java.io.IOException;
import java.time.DateTimeException;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/**
 * Turns each of Debezium's change events into an upsert. The row before the change plays no part.
 */
public final class ChangeEvents implements Operator {
  private final ConnectJson keyJson = new ConnectJson();
  private final ConnectJson valueJson = new ConnectJson();
  private final String topic;
  private final Columns keys;
  private final Columns rows;
  private final OperatorContext context;

  public ChangeEvents(String topic, Class<?> keyType, Class<?> rowType, OperatorContext context) {
    this.topic = topic;
    this.keys = new Columns(topic, keyType);
    this.rows = new Columns(topic, rowType);
    this.context = context;
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    Object row;
    ConnectJson.Document written;
    Object key;
    try {
      row = value == null ? null : rowOf(valueJson.read((byte[]) value));
      written = keyOf(record.sourceKey());
      key = keys.key(written.payload(), written.schema());
    } catch (JsonProcessingException e) {
      // Jackson's own message quotes the text.
      throw new Rejection(
          "it is not the JSON of a change event. Give the connector Kafka's JsonConverter for keys and values");
    } catch (IOException | SerializationException | DateTimeException e) {
      throw new Rejection("its row or its key cannot be decoded", e);
    }
    context
        .next()
        .accept(
            record.withKey(key).withHeaders(KeyForms.headersFor(written, context.redriven(record))),
            row);
  }

  private @Nullable Object rowOf(ConnectJson.Document event) throws IOException {
    JsonNode after = event.payload().path("after");
    String operation = event.payload().path("op").asText();
    if (operation.equals("t")) {
      throw new Rejection(
              "it truncates the table, which names none of the rows that go. Empty the outputs, and compute them afresh from after it, with: semel replay %s --reset-state --to TIME --table %s"
                  .formatted(context.task().pipeline.pipelineName(), topic))
          .within(Rejection.Scope.NO_POLICY);
    }
    if (operation.equals("d") || event.payload().isNull()) {
      return null;
    }
    if (operation.isEmpty() || !after.isObject()) {
      throw new Rejection(
          "it is not a change event, with the fields op and after. If a transformation has unwrapped it, read the topic with Pipeline.table");
    }
    return rows.row(after, ConnectJson.fieldOf(event.schema(), "after"));
  }

  private ConnectJson.Document keyOf(byte @Nullable [] json) throws IOException {
    ConnectJson.Document key = json == null ? null : keyJson.read(json);
    if (key == null || key.payload().isNull()) {
      throw new Rejection(
          "it has no key. Give the table a primary key, or the connector message.key.columns");
    }
    return key;
  }
}
