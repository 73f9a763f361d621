package dev.semel.cli;

import dev.semel.cli.text.Printable;
import dev.semel.cli.text.Table;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.adopt.Adoption;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.settings.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "adopt",
    description =
        "Take over the offsets and key-value stores of a stopped Kafka Streams application, and leave it intact.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class AdoptCommand implements Runnable {
  @ParentCommand Main semel;

  @Mixin PipelineOptions pipeline;

  @Option(
      names = "--from",
      required = true,
      paramLabel = "APPLICATION",
      description = "Its application.id.")
  String application;

  @Option(
      names = "--store",
      paramLabel = "STORE=STATE",
      description = "The state for a store, if their names differ. May be repeated.")
  Map<String, String> states = new TreeMap<>();

  @Option(
      names = "--skip",
      paramLabel = "STORE",
      description = "Leave a store behind. May be repeated.")
  Set<String> skipped = new TreeSet<>();

  @Option(
      names = "--reread",
      paramLabel = "TOPIC",
      description = "Start an input from its beginning, as a table's must. May be repeated.")
  Set<String> reread = new TreeSet<>();

  @Option(names = "--execute", description = "Do it. Without this, nothing changes.")
  boolean execute;

  @Mixin KafkaOptions kafka;

  @Override
  public void run() {
    Plan plan = PlanAccess.planOf(pipeline.load(semel::note));
    Map<String, Object> settings = kafka.toMap();
    settings.put("processing.guarantee", "exactly_once"); // The copy needs transactions.
    try (Connection connection = Connection.open(Settings.of(settings), pipeline.name)) {
      Adoption adoption =
          new Adoption(
              plan, new Adoption.Request(application, states, skipped, reread), connection);
      semel.out().lines(describe(adoption));
      if (execute) {
        adoption.execute();
      }
      semel
          .out()
          .line(
              execute
                  ? "Done. The pipeline can be started. The application is as it was; do not run both."
                  : "Nothing has changed. To do this, add --execute.");
    }
  }

  private List<String> describe(Adoption adoption) {
    Table starts = new Table().row("TOPIC", "PARTITION", "OFFSET", "FROM");
    adoption
        .starts()
        .forEach(
            start ->
                starts.row(
                    start.partition().topic(),
                    start.partition().partition(),
                    start.offset(),
                    start.adopted() ? "the application" : "the log's start"));
    List<String> lines = new ArrayList<>(starts.lines());
    if (!adoption.copied().isEmpty()) {
      Table stores = new Table().row("STORE", "STATE", "RECORDS");
      adoption.copied().forEach(store -> stores.row(store.store(), store.state(), store.records()));
      lines.add("");
      lines.addAll(stores.lines());
    }
    lines.add("");
    addList(lines, "These states start empty", adoption.emptyStates());
    addList(lines, "These stores are left behind", new TreeSet<>(skipped));
    addList(lines, "The pipeline does not read these inputs of the application", adoption.unread());
    return lines;
  }

  private static void addList(List<String> lines, String title, Collection<String> names) {
    if (!names.isEmpty()) {
      lines.add(Printable.line(title + ": " + String.join(", ", names) + "."));
    }
  }
}
