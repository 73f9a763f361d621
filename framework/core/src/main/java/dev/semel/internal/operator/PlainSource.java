package dev.semel.internal.operator;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Letter;
import dev.semel.internal.model.TimeStatus;

/** Reads a topic without event time. */
public final class PlainSource extends Source {
  private final TopicSpec topic;
  private final Operator next;

  public PlainSource(TopicSpec topic, Wiring wiring) {
    super(topic.name(), wiring);
    this.topic = topic;
    this.next = wiring.next();
  }

  @Override
  public void feed(InputBatch batch, int index) {
    wiring.enter();
    Item item =
        Item.read(
            topic,
            batch,
            index,
            batch.timestamp(index),
            TimeStatus.NO_TIME,
            batch.partition().partition());
    next.accept(item, topic.decodeValue(batch, index));
  }

  @Override
  public void resume(Letter letter, long position) {
    wiring.enter();
    next.accept(
        Item.resumed(topic, letter, NO_HOLD),
        topic.decodeValue(letter.headers(), letter.valueCopy()));
  }
}
