package dev.semel.internal.table;

import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.shuffle.MessageSender;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;

/** One of the two tables of a join, and the serde of its rows. */
public record Side(String join, boolean right, Serde<?> rows) {
  static final int RIGHT = 1;

  /** Begins a message that has a row of this side. */
  int number() {
    return right ? RIGHT : 0;
  }

  String codecName() {
    return StateSpec.sideOf(join, right);
  }

  ValueCodec codec(OperatorContext context) {
    return context.task().pipeline.codecs().of(codecName(), rows, null);
  }

  /** Returns the step that sends each row to the task for its key. */
  public Operator sender(ShuffleSpec shuffle, OperatorContext context) {
    MessageSender messages = new MessageSender(shuffle, context);
    ValueCodec codec = codec(context);
    return (record, value) -> {
      Headers headers = new RecordHeaders();
      byte[] key = messages.keyOf(record, headers);
      messages.begin().put(number()).putBytes(value == null ? null : codec.encode(value));
      messages.send(key, headers.toArray());
    };
  }
}
