package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.file.DataFile;
import dev.semel.cli.file.ReadOptions;
import dev.semel.cli.topic.Loader;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "load",
    description = "Write a CSV, TSV or JSON Lines file to a topic: every row or none.",
    customSynopsis = "semel load FILE --topic T [OPTIONS]",
    footer = {
      "",
      "Limits: a record must fit max.request.size and the topic's max.message.bytes",
      "(1 MiB by default); 8,000,000 characters a row; 16,384 columns; JSON 200 deep."
    },
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class LoadCommand implements Runnable {
  @ParentCommand Main semel;
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "Plain or gzip; - for standard input.")
  Path path;

  @Option(names = "--topic", paramLabel = "T", description = "The topic, created if it is missing.")
  @Nullable String topic;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description =
          "The topic's partition count. Default for a new one: " + Loader.DEFAULT_PARTITIONS + ".")
  @Nullable Integer partitions;

  @Option(names = "--dry-run", description = "Print the rows as JSON instead. Needs no broker.")
  boolean dryRun;

  @Mixin FileOptions file;
  @Mixin KafkaOptions kafka;

  @Override
  public void run() {
    ReadOptions options = file.toReadOptions();
    if (partitions != null && partitions < 1) {
      throw new SemelException("--partitions must be at least 1.");
    }
    if (dryRun) {
      try (DataFile data = new DataFile(path, options, semel::note)) {
        data.forEach(row -> semel.out().line(row.json()));
      }
      return;
    }
    if (topic == null) {
      throw new ParameterException(spec.commandLine(), "Missing required option: '--topic=T'");
    }
    Loader loader = new Loader(kafka.toSettings(), topic, partitions, semel::note);
    try (StopSignals signals = StopSignals.interruptThisThread()) {
      long rows = loader.load(path, options);
      semel.out().line("Loaded %d %s into %s".formatted(rows, rows == 1 ? "row" : "rows", topic));
    }
  }
}
