package dev.semel.internal.operator;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.TimeStatus;

/** Starts one input topic's records through the steps. */
@FunctionalInterface
public interface Source {
  void feed(InputBatch batch, int index);

  /** Returns the source of a topic without event time. */
  static Source plain(TopicSpec topic, Wiring wiring) {
    Operator next = wiring.next();
    return (batch, index) -> {
      wiring.enter();
      Item item =
          Item.read(
              topic,
              batch,
              index,
              batch.timestamp(index),
              TimeStatus.NO_TIME,
              batch.partition().partition());
      next.accept(item, topic.decodeValue(item.headers(), batch.value(index)));
    };
  }
}
