package dev.semel.cli;

import dev.semel.cli.text.Printable;
import dev.semel.cli.text.Table;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Outline;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Step;
import dev.semel.internal.plan.Subjects;
import dev.semel.internal.settings.Identity;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A plan as text. */
record PlanReport(Plan plan) {
  List<String> lines() {
    Outline outline = plan.outline();
    List<String> lines = new ArrayList<>();
    for (Outline.Part stage : outline.stages()) {
      lines.add("Stage " + stage.name());
      for (Step step : plan.stage(stage.name()).steps()) {
        Outline.Node node =
            outline.steps().stream().filter(one -> one.id() == step.id()).findFirst().orElseThrow();
        lines.add(
            Printable.line(
                "  %d %s%s%s"
                    .formatted(
                        node.id(),
                        node.name(),
                        node.after().isEmpty() ? "" : ", after " + node.after(),
                        node.states().isEmpty() ? "" : ", keeps " + node.states())));
      }
    }
    lines.addAll(List.of("", "Topics and access rights"));
    rights(outline).lines().forEach(line -> lines.add("  " + line));
    lines.addAll(List.of("", "Settings of the topics that a start creates"));
    new TopicTable(plan).lines().forEach(line -> lines.add("  " + line));
    List<Subjects.Subject> subjects = Subjects.of(plan);
    if (!subjects.isEmpty()) {
      lines.addAll(
          List.of("", "Subjects for shuffles and states, if their serdes use a schema registry"));
      Table table = new Table().row("SUBJECT", "FOR");
      subjects.forEach(subject -> table.row(subject.name(), subject.holder()));
      table.lines().forEach(line -> lines.add("  " + line));
    }
    return lines;
  }

  private Table rights(Outline outline) {
    String name = plan.pipeline();
    String own = "Read, Write, Create, DescribeConfigs";
    String written = "Write, Create, DescribeConfigs";
    Table table = new Table().row("RESOURCE", "ROLE", "OPERATIONS");
    outline.sources().forEach(topic -> table.row("topic " + topic, "input", "Read"));
    outline.tables().forEach(topic -> table.row("topic " + topic, "lookup table", "Read"));
    List<String> late = outline.time().lateTopics();
    outline
        .outputs()
        .forEach(
            topic ->
                table.row(
                    "topic " + topic, late.contains(topic) ? "late records" : "output", written));
    outline
        .shuffles()
        .forEach(
            topic ->
                table.row(
                    "topic " + topic,
                    plan.isOutbox(topic) ? "outbox" : "shuffle",
                    own + ", Delete"));
    outline
        .statefulStages()
        .forEach(
            stage -> table.row("topic " + Names.changelogTopic(name, stage), "changelog", own));
    if (outline.deadLetters()) {
      table
          .row("topic " + plan.deadLetterTopic(), "dead letters", own)
          .row("topic " + plan.redrivePartition().topic(), "redrives", own + ", Delete")
          .row("topic " + Names.receiptPartition(name).topic(), "receipts of redrives", own);
    }
    return table
        .row("topic " + plan.controlTopic(), "control", own)
        .row("group " + name, "offsets", "Read, Describe")
        .row(
            "transactional ids " + Identity.transactionalIdPrefix(name) + "*",
            "commits",
            "Write, Describe");
  }

  List<String> mermaid() {
    Outline outline = plan.outline();
    List<String> lines = new ArrayList<>(List.of("flowchart LR"));
    for (Outline.Part stage : outline.stages()) {
      lines.add(
          "  subgraph stage%d[\"%s\"]"
              .formatted(outline.stages().indexOf(stage), escaped(stage.name())));
      outline.steps().stream()
          .filter(step -> step.stage().equals(stage.name()))
          .forEach(
              step ->
                  lines.add(
                      "    s%d[\"%s\"]"
                          .formatted(
                              step.id(),
                              escaped(
                                  step.name()
                                      + (step.states().isEmpty()
                                          ? ""
                                          : ", keeps " + String.join(", ", step.states()))))));
      lines.add("  end");
    }
    outline
        .steps()
        .forEach(
            step ->
                step.after()
                    .forEach(from -> lines.add("  s%d --> s%d".formatted(from, step.id()))));
    return lines;
  }

  /** Mermaid reads HTML and Markdown in labels. */
  private static String escaped(String label) {
    return label
        .codePoints()
        .mapToObj(
            c ->
                Character.isLetterOrDigit(c) || " .,:-()".indexOf(c) >= 0
                    ? Character.toString(c)
                    : "#" + c + ";")
        .collect(Collectors.joining());
  }
}
