package dev.semel.internal.steps;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.PendingRecord;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.Source;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;

/** Reads a topic without event time. */
public final class PlainSource extends Source {
  private final TopicSpec topic;
  private final Operator next;

  public PlainSource(TopicSpec topic, OperatorContext context) {
    super(topic.name(), context);
    this.topic = topic;
    this.next = context.next();
  }

  @Override
  protected void feed(InputBatch batch, int index) {
    RecordContext record =
        RecordContext.read(
            topic,
            batch,
            index,
            batch.timestamp(index),
            TimeStatus.NO_TIME,
            batch.partition().partition());
    next.accept(record, topic.decodeValue(batch, index));
  }

  @Override
  protected void resume(PendingRecord pendingRecord, long position) {
    next.accept(
        RecordContext.resumed(topic, pendingRecord, NO_HOLD),
        topic.decodeValue(pendingRecord.headers(), pendingRecord.valueCopy()));
  }
}
