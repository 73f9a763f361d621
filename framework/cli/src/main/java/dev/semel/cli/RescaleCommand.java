package dev.semel.cli;

import dev.semel.cli.text.Printable;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.rescale.Cleanup;
import dev.semel.internal.rescale.Deployed;
import dev.semel.internal.rescale.Rescale;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.store.RocksStores;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "rescale",
    description = "Give a stage of a stopped pipeline another number of tasks, with its state.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RescaleCommand implements Runnable {
  private static final long SCRATCH_MEMORY_BYTES = 256 << 20;
  private static final String DRY_RUN = "Nothing has changed. To do this, add --execute.";

  @ParentCommand Main semel;
  @Spec CommandSpec command;
  @Mixin PipelineOptions pipeline;

  @Option(
      names = "--stage",
      paramLabel = "STAGE",
      description = "Default: the only stage that has state.")
  @Nullable String stage;

  @Option(names = "--to", paramLabel = "N", description = "The number of tasks.")
  @Nullable Integer tasks;

  @Option(
      names = "--abort",
      description = "Give up a rescale that has not ended, in place of --to.")
  boolean abort;

  @Option(
      names = "--prune",
      description = "Delete the changelogs that rescales have replaced, in place of --to.")
  boolean prune;

  @Option(
      names = "--scratch-dir",
      paramLabel = "DIR",
      description =
          "Where one task's state is kept while it is copied. Default: the temporary directory.")
  Path scratch = TempDirectory.usualParent();

  @Option(names = "--execute", description = "Do it. Without this, nothing changes.")
  boolean execute;

  @Mixin KafkaOptions kafka;

  @Override
  public void run() {
    if (Stream.of(tasks != null, abort, prune).filter(given -> given).count() != 1) {
      throw new ParameterException(
          command.commandLine(), "Give one of --to N, --abort and --prune.");
    }
    Plan plan = tasks == null ? null : PlanAccess.planOf(pipeline.load(semel::note));
    Map<String, Object> settings = kafka.toMap();
    settings.put("processing.guarantee", "exactly_once"); // The copy needs transactions.
    try (Connection connection = Connection.open(Settings.of(settings), pipeline.name)) {
      Deployed deployed = Deployed.through(connection);
      if (plan != null && tasks != null) {
        rescale(new Rescale(plan, stage, tasks, deployed));
      } else {
        cleanUp(abort ? Cleanup.abort(deployed) : Cleanup.prune(deployed));
      }
    }
  }

  private void rescale(Rescale rescale) {
    rescale.describe().forEach(this::print);
    if (!rescale.needed()) {
      return;
    }
    try (TempDirectory directory = TempDirectory.create(scratch, "semel-rescale");
        RocksStores disk = new RocksStores(directory.path(), SCRATCH_MEMORY_BYTES, 0)) {
      if (execute) {
        rescale.execute(disk, this::print);
      } else {
        rescale.rehearse(disk, this::print);
      }
    }
    print(
        execute
            ? "Done. The pipeline can be started. Once it runs well, delete what it no longer needs with: semel rescale %s --prune --execute"
                .formatted(pipeline.name)
            : DRY_RUN);
  }

  private void cleanUp(Cleanup cleanup) {
    List<String> lines = cleanup.describe();
    if (lines.isEmpty()) {
      print(abort ? "No rescale is under way." : "There is nothing to delete.");
      return;
    }
    lines.forEach(this::print);
    if (execute) {
      cleanup.execute();
    }
    print(execute ? "Done." : DRY_RUN);
  }

  private void print(String line) {
    semel.out().line(Printable.line(line));
  }
}
