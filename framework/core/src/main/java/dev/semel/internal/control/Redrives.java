package dev.semel.internal.control;

import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.ControlLog;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.plan.Plan;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** What the receipts say of the tasks' places in the redrive topic. */
public final class Redrives {
  private Redrives() {}

  /** Returns whether a stage has the segment that a dead letter is for. */
  public static boolean takes(Outline.Part stage, String segment) {
    String subject = segment.substring(segment.indexOf(' ') + 1);
    return (segment.startsWith("topic ") ? stage.inputs() : stage.states()).contains(subject);
  }

  /**
   * Reads all receipts, and returns the offset after the last dead letter that each task has taken.
   * A task takes them in order, so it has taken all before that too.
   */
  public static Map<TaskId, Long> reached(Plan plan, Uuid redrives, Clients clients) {
    String topic = Names.receiptPartition(plan.pipeline()).topic();
    ControlLog log = clients.controlLog(topic);
    Changes records;
    try {
      records = log.readNew();
    } finally {
      log.close(Duration.ZERO);
    }
    Outline outline = plan.outline();
    Map<TaskId, Long> reached = new HashMap<>();
    for (int i = 0; i < records.size(); i++) {
      byte[] value = records.value(i);
      Receipt receipt = value == null ? null : Receipt.decode(topic, value);
      if (receipt != null && receipt.redrives().equals(redrives)) {
        for (Outline.Part stage : outline.stages()) {
          if (takes(stage, receipt.segment())) {
            reached.merge(
                new TaskId(stage.name(), receipt.task()), receipt.offset() + 1, Math::max);
          }
        }
      }
    }
    return reached;
  }
}
