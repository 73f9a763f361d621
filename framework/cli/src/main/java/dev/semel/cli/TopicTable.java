package dev.semel.cli;

import dev.semel.cli.text.Table;
import dev.semel.internal.control.TopicKind;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import java.util.List;
import java.util.stream.Stream;

/** The topics that a plan creates, with all that it takes to create them by hand. */
record TopicTable(Plan plan) {
  private static final String ANY = "any";

  List<String> lines() {
    Table table = new Table().row("TOPIC", "PARTITIONS", "NEEDED", "TUNING");
    for (Stage stage : plan.stages()) {
      stage.received().stream()
          .map(shuffle -> shuffle.topic().name())
          .forEach(topic -> add(table, topic, partitions(stage, topic), TopicKind.SHUFFLE));
      if (stage.stateful()) {
        String topic = Names.changelogTopic(plan.pipeline(), stage.name());
        add(table, topic, partitions(stage, topic), TopicKind.COMPACTED);
      }
    }
    plan.outline().outputs().stream()
        .filter(topic -> !topic.equals(plan.lateTopic()))
        .forEach(
            topic ->
                table.row(
                    topic,
                    ANY,
                    null,
                    plan.lineage().writes(topic)
                        ? TopicKind.text(TopicKind.TABLE.tuning())
                        : null));
    if (plan.outline().outputs().contains(plan.lateTopic())) {
      add(table, plan.lateTopic(), ANY, TopicKind.SET_ASIDE);
    }
    if (plan.policies().anyDeadLetters()) {
      add(table, plan.deadLetterTopic(), ANY, TopicKind.SET_ASIDE);
      add(table, plan.redrivePartition().topic(), "1", TopicKind.REDRIVES);
      add(table, Names.receiptPartition(plan.pipeline()).topic(), "1", TopicKind.COMPACTED);
    }
    add(table, plan.controlTopic(), "1", TopicKind.COMPACTED);
    return table.lines();
  }

  /** All topics of a stage have one count, which a source or else the author decides. */
  private static String partitions(Stage stage, String topic) {
    String first = stage.inputs().get(0);
    return Stream.concat(
            stage.sources().stream().map(source -> "as " + source),
            stage.received().stream()
                .filter(shuffle -> shuffle.partitions() > 0)
                .map(shuffle -> String.valueOf(shuffle.partitions())))
        .findFirst()
        .orElse(topic.equals(first) ? ANY : "as " + first);
  }

  private static void add(Table table, String topic, String partitions, TopicKind kind) {
    table.row(topic, partitions, TopicKind.text(kind.needed()), TopicKind.text(kind.tuning()));
  }
}
