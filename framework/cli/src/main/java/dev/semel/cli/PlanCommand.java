package dev.semel.cli;

import dev.semel.cli.text.Printable;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.control.Upgrader;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.PlanAccess;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "plan",
    description =
        "Print a pipeline's steps, topics and access rights, and whether it can replace what is deployed.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PlanCommand implements Runnable {
  @ParentCommand Main semel;

  @Mixin PipelineOptions pipeline;

  @Option(names = "--mermaid", description = "Print only the graph, as Mermaid. Needs no broker.")
  boolean mermaid;

  @Option(
      names = "--offline",
      description = "Leave out the verdict, and the check of sinks' tables. Needs no broker.")
  boolean offline;

  @Mixin KafkaOptions kafka;

  @Override
  public void run() {
    Plan plan = PlanAccess.planOf(pipeline.load(semel::note));
    PlanReport report = new PlanReport(plan);
    semel.out().lines(mermaid ? report.mermaid() : report.lines());
    if (mermaid || offline) {
      return;
    }
    SinkChecks sinks = new SinkChecks(plan);
    semel.out().lines(sinks.lines);
    try (Connection connection = Connection.open(kafka.toSettings(), pipeline.name)) {
      List<String> verdict =
          connection
              .findRegistry()
              .map(registry -> new Upgrader(registry).assess(plan, connection.clients()))
              .orElse(List.of("Nothing is deployed under this name."));
      sinks.refuseIfUnfit();
      semel.out().lines(List.of("", "Verdict"));
      verdict.forEach(line -> semel.out().line("  " + Printable.line(line)));
    }
  }
}
