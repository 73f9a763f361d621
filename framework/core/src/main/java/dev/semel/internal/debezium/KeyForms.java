package dev.semel.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Stops a table whose events have lost their order. When the connector writes keys in another form,
 * a row's events move to another partition, and the later ones may be read first. Each event brings
 * its form through the shuffle. The form may change only with an event that is the latest so far.
 */
public final class KeyForms implements Operator {
  private static final String HEADER = "semel.key-form";
  private static final byte[] NO_KEY = {};
  static final int FORM_BYTES = Integer.BYTES;

  private final String topic;
  private final OperatorContext context;
  private final Cells cells;

  public KeyForms(String topic, OperatorContext context) {
    this.topic = topic;
    this.context = context;
    this.cells = context.state().cells(state(topic));
  }

  /** Its one cell has the form of the latest event, and that event's timestamp. */
  public static StateSpec state(String topic) {
    return StateSpec.serving("table " + topic, "forms", StateKind.BuiltIn.KEY_FORMS);
  }

  /** Returns the headers of an event, from all that its key's bytes depend on but its values. */
  static Header[] headersFor(ConnectJson.Document key, boolean redriven) {
    int form = key.schemaHash();
    for (Map.Entry<String, JsonNode> column : key.payload().properties()) {
      form =
          31 * (31 * form + column.getKey().hashCode()) + (column.getValue().isTextual() ? 1 : 0);
    }
    byte[] value =
        ByteBuffer.allocate(FORM_BYTES + 1).putInt(form).put((byte) (redriven ? 1 : 0)).array();
    return new Header[] {new RecordHeader(HEADER, value)};
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    ByteBuffer header =
        ByteBuffer.wrap(TopicSpec.editable(record.headers()).lastHeader(HEADER).value());
    int form = header.getInt();
    boolean redrivenEarlier = header.get() != 0;
    byte[] stored = cells.at(NO_KEY).bytes();
    ByteBuffer latest = stored == null ? null : ByteBuffer.wrap(stored);
    if (latest == null || record.timestamp() > latest.getLong(FORM_BYTES)) {
      cells.set(
          ByteBuffer.allocate(FORM_BYTES + Long.BYTES)
              .putInt(form)
              .putLong(record.timestamp())
              .array());
    } else if (form != latest.getInt(0) && record.timestamp() < latest.getLong(FORM_BYTES)) {
      if (redrivenEarlier) {
        throw new Rejection(
                "it is redriven from before the connector changed how it writes keys, so it might bring back an older row")
            .within(Rejection.Scope.NO_RETRY);
      }
      if (!context.redriven(
          record)) { // That has kept its order since it was read from the shuffle.
        throw outOfOrder();
      }
    }
    context.next().accept(record.withHeaders(RecordContext.NO_HEADERS), value);
  }

  private Rejection outOfOrder() {
    return new Rejection(
            ("the connector has changed how it writes the keys of %s, so a row's events are in two partitions, and have come out of order."
                    + " Have it take a new snapshot. Then empty the outputs, and compute them afresh from that, with:"
                    + " semel replay %s --reset-state --to TIME --table %1$s")
                .formatted(topic, context.task().pipeline.pipelineName()))
        .within(Rejection.Scope.NO_POLICY);
  }
}
