package dev.semel.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.cli.text.Printable;
import dev.semel.cli.text.Table;
import dev.semel.internal.admin.InstanceStatus;
import dev.semel.internal.admin.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** What Kafka and the instances that answer say of a pipeline, for people and for scripts. */
record StatusReport(Status status, List<InstanceStatus> instances) {
  private Map<TopicPartition, Long> positions() {
    Map<TopicPartition, Long> positions = new HashMap<>();
    instances.forEach(
        instance ->
            instance
                .positions()
                .forEach(
                    at ->
                        positions.put(
                            new TopicPartition(at.topic(), at.partition()), at.position())));
    return positions;
  }

  private List<String> holds() {
    List<String> holds = new ArrayList<>(status.notes());
    if (status.replayUnderWay()) {
      holds.add(
          "A replay is under way, and no instance starts until it has ended. If it was interrupted, run it again, or use replay --abandon.");
    }
    for (Status.Blocking open : status.blocking()) {
      holds.add(
          "An open transaction of %s blocks readers of %s-%d at offset %d. It last wrote at %s."
              .formatted(
                  open.transactionalId().isEmpty()
                      ? "producer " + open.producerId() + ", which no coordinator is known to have,"
                      : open.transactionalId(),
                  open.topic(),
                  open.partition(),
                  open.offset(),
                  Instant.ofEpochMilli(open.lastWriteMillis())));
    }
    status.waits().forEach(wait -> holds.add(wait.text()));
    instances.forEach(instance -> holds.addAll(instance.holds()));
    return holds;
  }

  String json() {
    ObjectNode root = new ObjectMapper().valueToTree(status);
    Map<TopicPartition, Long> positions = positions();
    for (JsonNode row : root.path("partitions")) {
      ((ObjectNode) row)
          .put(
              "position",
              positions.get(
                  new TopicPartition(row.path("topic").asText(), row.path("partition").asInt())));
    }
    holds().forEach(root.putArray("holds")::add);
    return root.toString();
  }

  List<String> lines() {
    Map<TopicPartition, Long> positions = positions();
    Table table =
        new Table()
            .row("TOPIC", "PARTITION", "OWNER", "COMMITTED", "POSITION", "END", "LAG", "WATERMARK");
    for (Status.Partition row : status.partitions()) {
      Long watermark = row.watermark();
      table.row(
          row.topic(),
          row.partition(),
          row.owner() == null ? null : row.owner() + "@" + row.host(),
          row.committed(),
          positions.get(new TopicPartition(row.topic(), row.partition())),
          row.end(),
          row.lag(),
          watermark == null
              ? null
              : Instant.ofEpochMilli(watermark) + (row.idle() ? " (idle)" : ""));
    }
    int workers = status.members().size();
    List<String> lines = new ArrayList<>();
    lines.add(
        "The pipeline %s %s, with a lag of %d."
            .formatted(
                status.pipeline(),
                workers == 0
                    ? "is stopped"
                    : "runs on " + workers + (workers == 1 ? " worker" : " workers"),
                status.lag()));
    lines.addAll(table.lines());
    holds().forEach(hold -> lines.add(Printable.line(hold)));
    status.sinks().forEach(sink -> lines.add(Printable.line(sink.text())));
    status.late().forEach(late -> lines.add(late.text()));
    return lines;
  }
}
