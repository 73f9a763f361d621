package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.redrive.Listing;
import dev.semel.cli.redrive.Redrive;
import dev.semel.cli.text.Printable;
import dev.semel.internal.admin.Connection;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "redrive",
    description = "List a pipeline's dead letters by cause, and feed them back.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RedriveCommand implements Runnable {
  @ParentCommand Main semel;

  @Parameters(paramLabel = "NAME", description = "The pipeline's name.")
  String name;

  @Option(
      names = "--cause",
      paramLabel = "TEXT",
      description = "Only those whose cause, or its type, has this text.")
  String cause = "";

  @Option(
      names = "--step",
      paramLabel = "TEXT",
      description = "Only those whose step has this text in its name.")
  String step = "";

  @Option(
      names = "--letter",
      paramLabel = "PARTITION:OFFSET",
      description = "Only the one at this place in the dead letters. May be repeated.")
  List<String> places = new ArrayList<>();

  @Option(
      names = "--doubtful",
      description = "Also those that may have been redriven, and so may take effect twice.")
  boolean doubtful;

  @Option(names = "--execute", description = "Feed them back. Without this, nothing changes.")
  boolean execute;

  @Mixin KafkaOptions kafka;

  @Override
  public void run() {
    for (String place : places) {
      if (!place.matches("(0|[1-9]\\d*):(0|[1-9]\\d*)")) {
        throw new SemelException(
            "--letter takes PARTITION:OFFSET, not " + Printable.quoted(place) + ".");
      }
    }
    Listing listing;
    try (Connection connection = Connection.open(kafka.toSettings(), name)) {
      listing =
          new Redrive(connection, doubtful)
              .run(
                  (place, dead) ->
                      (places.isEmpty() || places.contains(place))
                          && dead.step().contains(step)
                          && (dead.cause().contains(cause) || dead.causeType().contains(cause)),
                  execute);
    }
    semel.out().lines(listing.lines(execute));
  }
}
