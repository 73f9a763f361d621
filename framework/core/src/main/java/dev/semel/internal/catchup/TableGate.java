package dev.semel.internal.catchup;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.AwaitedTable;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.time.SourceWatermarks;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the flow that is joined to a table, in one task, while the table is behind: after a
 * start, and whenever a topic that feeds it has a backlog. The gate then notes the flow's end,
 * waits until the table has all that its topics held after that, and lets the flow go so far.
 */
public final class TableGate {
  private final AwaitedTable table;
  private final TopicPartition flow;
  private final TopicPartition rows;
  private boolean open;
  private boolean holds;

  /** The table has all that was written before the flow's records below this offset. */
  private long covered;

  private long covering;
  private @Nullable Passage passage;

  private TableGate(AwaitedTable table, int partition) {
    this.table = table;
    this.flow = new TopicPartition(table.flow(), partition);
    this.rows = new TopicPartition(table.rows(), partition);
  }

  public static Map<TopicPartition, TableGate> allOf(Plan plan, TaskId task) {
    Map<TopicPartition, TableGate> gates = new LinkedHashMap<>();
    for (AwaitedTable table : plan.awaitedTables()) {
      if (plan.stage(task.stage()).inputs().contains(table.flow())) {
        TableGate gate = new TableGate(table, task.partition());
        gates.put(gate.flow, gate);
      }
    }
    return gates;
  }

  public TopicPartition input() {
    return flow;
  }

  public boolean admits(InputBatch batch) {
    boolean admitted = open || !Position.at(covered).precedes(batch.next());
    holds |= !admitted;
    return admitted;
  }

  /** Returns whether it has refused a batch since it last moved. */
  public boolean holds() {
    return holds;
  }

  /**
   * A passage begins with the reading after the one of the flow's end, which is sure to be newer.
   */
  public void review(SourceWatermarks news) {
    boolean backlog =
        requireNonNull(news.rows().get(rows)).backlogged()
            || table.upstream().stream()
                .flatMap(topic -> news.of(topic).values().stream())
                .anyMatch(SourceWatermarks.Row::backlogged);
    Passage awaited = passage;
    if (awaited == null) {
      covering = requireNonNull(news.rows().get(flow)).end();
      if ((open && !backlog) || covering == SourceWatermarks.UNKNOWN_END) {
        return;
      }
      open = false;
      passage = new Passage(table.upstream());
    } else if (awaited.through(
        news, List.of(rows), own -> requireNonNull(news.rows().get(own)).finished())) {
      passage = null;
      covered = covering;
      open = !backlog;
      holds = false;
    }
  }
}
