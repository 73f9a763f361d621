package dev.semel.internal.task;

import dev.semel.internal.commit.StatusFields;
import dev.semel.internal.model.Waiting;
import dev.semel.internal.operator.TimerService;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.TimeOutline;
import dev.semel.internal.watermark.InputClock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Keeps the {@link StatusFields} of each input of one task. Processing thread only. */
final class TaskStatusFields {
  /** By input topic. An input that holds nothing back is missing. */
  private record Held(Map<String, Waiting> byInput, Map<String, Waiting> byTable) {
    Held() {
      this(new HashMap<>(), new HashMap<>());
    }
  }

  private final TaskTime time;
  private final TimerService timers;
  private final Map<String, Long> late;
  private Held sealed = new Held();

  TaskStatusFields(TaskStart start, Plan plan, TaskTime time, TimerService timers) {
    this.time = time;
    this.timers = timers;
    this.late = StatusFields.lateOf(start.committed().values(), TimeOutline.lateTopicsOf(plan));
    start
        .committed()
        .forEach(
            (input, offset) -> {
              StatusFields statusFields = StatusFields.of(offset, List.of());
              add(sealed.byInput, input.topic(), statusFields.waiting());
              add(sealed.byTable, input.topic(), statusFields.forTable());
            });
  }

  private static void add(Map<String, Waiting> held, String topic, Waiting waiting) {
    if (waiting.total() > 0) {
      held.merge(topic, waiting, Waiting::plus);
    }
  }

  /** Gives what waits in each step to the input or the table that is furthest behind there. */
  private Held held() {
    Held held = new Held();
    timers.forEachWaiting(
        (horizon, waiting) -> {
          String table = time.tableThatHolds(horizon);
          InputClock slowest = horizon.slowestInput();
          if (table != null) {
            add(held.byTable, table, waiting);
          } else if (slowest != null) {
            add(held.byInput, time.clock.topicOf(slowest), waiting);
          }
        });
    return held;
  }

  /** Returns whether the last stamps are out of date, as those of another version may be. */
  boolean changed() {
    return !held().equals(sealed);
  }

  /** Ends an epoch, which has set aside so many records in each topic. */
  void seal(Map<String, Long> setAside) {
    setAside.forEach((topic, count) -> late.merge(topic, count, Long::sum));
    sealed = held();
  }

  /** Returns what follows the input's stamp in the epoch that was sealed last. */
  String fieldsOf(TopicPartition input) {
    return new StatusFields(
                sealed.byInput.getOrDefault(input.topic(), Waiting.NOTHING),
                sealed.byTable.getOrDefault(input.topic(), Waiting.NOTHING),
                late)
            .encode()
        + time.outlook().encode();
  }
}
