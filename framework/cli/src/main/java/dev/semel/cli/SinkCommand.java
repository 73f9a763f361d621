package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.text.Printable;
import dev.semel.cli.text.Table;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.SinkOffsets;
import dev.semel.internal.control.ReplayTarget;
import dev.semel.internal.model.Position;
import dev.semel.internal.plan.Outbox;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.PlanAccess;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "sink",
    description = "Show or set the offsets that a pipeline's sinks have in their databases.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SinkCommand implements Runnable {
  @ParentCommand Main semel;
  @Mixin PipelineOptions pipeline;

  @Option(
      names = "--sink",
      paramLabel = "SINK",
      description = "Only this sink. A move needs it, if there are several.")
  @Nullable String sink;

  @Option(
      names = "--to",
      paramLabel = "WHERE",
      description =
          "earliest, latest, a time such as 2025-03-01T12:00:00Z, or OUTBOX:PARTITION:OFFSET[:ROW], which may be repeated.")
  List<String> targets = new ArrayList<>();

  @Option(names = "--execute", description = "Do it. Without this, nothing changes.")
  boolean execute;

  @Mixin KafkaOptions kafka;

  @Override
  public void run() {
    ReplayTarget target = targets.isEmpty() ? null : ReplayCommand.target(targets);
    Plan plan = PlanAccess.planOf(pipeline.load(semel::note));
    if (target != null
        && !(target instanceof ReplayTarget.Offsets)
        && sink == null
        && plan.outboxes().size() > 1) {
      throw new SemelException(
          "Choose the sink to move with --sink, from %s."
              .formatted(plan.outboxes().stream().map(Outbox::name).toList()));
    }
    try (Connection connection = Connection.open(kafka.toSettings(), pipeline.name)) {
      SinkOffsets offsets = new SinkOffsets(plan, chosen(plan), connection.cluster(), target);
      Table table = new Table().row("OUTBOX", "PARTITION", "START", "END", "DATABASE", "TO");
      for (SinkOffsets.Row row : offsets.rows()) {
        table.row(
            row.outbox().topic(),
            row.id().partition(),
            row.start(),
            row.end(),
            textOf(row.position()),
            textOf(row.to()));
      }
      semel.out().lines(table.lines());
      if (target != null) {
        semel
            .out()
            .line(
                "Rows from the new offsets on are written, also if the table has them. Rows before those are not.");
        if (execute) {
          offsets.execute();
        }
        semel.out().line(execute ? "Done." : "Nothing has changed. To do this, add --execute.");
      }
    }
  }

  private static @Nullable String textOf(@Nullable Position position) {
    return position == null ? null : position.text();
  }

  private List<Outbox> chosen(Plan plan) {
    List<Outbox> chosen =
        plan.outboxes().stream()
            .filter(outbox -> sink == null || outbox.name().equals(sink))
            .toList();
    if (chosen.isEmpty()) {
      throw new SemelException(
          plan.outboxes().isEmpty()
              ? "The pipeline %s has no sink.".formatted(plan.pipeline())
              : "The pipeline %s has the sinks %s, not %s."
                  .formatted(
                      plan.pipeline(),
                      plan.outboxes().stream().map(Outbox::name).toList(),
                      Printable.quoted(String.valueOf(sink))));
    }
    return chosen;
  }
}
