package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.text.Printable;
import dev.semel.cli.text.Table;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.control.Abandonment;
import dev.semel.internal.control.Replay;
import dev.semel.internal.control.ReplayTarget;
import dev.semel.internal.model.Position;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "replay",
    description = "Move a stopped pipeline to other offsets, and keep or reset its state.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ReplayCommand implements Runnable {
  private static final Pattern OFFSET =
      Pattern.compile("([A-Za-z0-9._-]+):(\\d{1,9}):(\\d{1,18})(?::([1-9]\\d{0,8}))?");
  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:.*)?");

  @ParentCommand Main semel;

  @Spec CommandSpec command;

  @Parameters(paramLabel = "NAME", description = "The pipeline's name.")
  String name;

  @Option(
      names = "--to",
      paramLabel = "WHERE",
      description =
          "earliest, latest, a time such as 2025-03-01T12:00:00Z, or TOPIC:PARTITION:OFFSET, which may be repeated. In a shuffle, :ROW may follow.")
  List<String> targets = new ArrayList<>();

  @Option(
      names = "--reset-state",
      description = "Delete all state, shuffled records and watermarks.")
  boolean reset;

  @Option(names = "--keep-state", description = "Go on with the state as it is.")
  boolean keep;

  @Option(
      names = "--table",
      paramLabel = "TOPIC",
      description =
          "Let a reset skip this table's earlier rows. Other tables start at their beginning.")
  Set<String> tables = new TreeSet<>();

  @Option(
      names = "--abandon",
      description = "Give up a replay or an adoption that has not ended, in place of --to.")
  boolean abandon;

  @Option(names = "--execute", description = "Do it. Without this, nothing changes.")
  boolean execute;

  @Mixin KafkaOptions kafka;

  @Override
  public void run() {
    if (abandon ? !targets.isEmpty() || reset || keep : targets.isEmpty()) {
      throw new ParameterException(
          command.commandLine(),
          abandon
              ? "--abandon goes with neither --to, --reset-state nor --keep-state."
              : "Missing required option: '--to=WHERE'");
    }
    if (reset && keep) {
      throw new SemelException("Choose one of --reset-state and --keep-state.");
    }
    String done = "Done. The pipeline can be started.";
    if (!abandon) {
      replay(target(targets));
    } else if (!abandon()) {
      done = "Done. The pipeline starts only once those offsets are set.";
    }
    semel.out().line(execute ? done : "Nothing has changed. To do this, add --execute.");
  }

  private void replay(ReplayTarget target) {
    try (Connection connection = Connection.open(kafka.toSettings(), name)) {
      Replay replay =
          new Replay(
              connection.registry(),
              connection.cluster(),
              target,
              reset ? Replay.Choice.RESET : keep ? Replay.Choice.KEEP : Replay.Choice.UNSAID,
              tables);
      semel.out().lines(describe(replay));
      if (execute) {
        replay.execute();
      } else {
        replay.checkAllowed();
      }
    }
  }

  /** Returns whether that is enough for the pipeline to start. */
  private boolean abandon() {
    try (Connection connection = Connection.open(kafka.toSettings(), name)) {
      Abandonment abandonment = new Abandonment(connection.registry(), connection.cluster());
      semel.out().lines(abandonment.describe());
      boolean suffices = abandonment.suffices();
      if (execute) {
        abandonment.execute();
      }
      return suffices;
    }
  }

  private static List<String> describe(Replay replay) {
    Table table = new Table().row("TOPIC", "PARTITION", "FROM", "TO");
    replay
        .moves()
        .forEach(
            move ->
                table.row(
                    move.partition().topic(),
                    move.partition().partition(),
                    move.from().map(Position::text).orElse(null),
                    move.to().text()));
    List<String> lines = new ArrayList<>(table.lines());
    if (replay.resets() && !replay.doomedTopics().isEmpty()) {
      lines.add(
          "All state is reset, and these topics are deleted: "
              + String.join(", ", replay.doomedTopics())
              + ".");
    } else if (!replay.changelogs().isEmpty()) {
      lines.add(
          "State is kept"
              + (replay.goesBack()
                  ? ", so records that are processed again count twice in it."
                  : "."));
    }
    if (replay.goesBack()) {
      lines.add("Earlier output stays, and records that are processed again give theirs again.");
    }
    if (!replay.sinks().isEmpty() && (replay.goesBack() || replay.resets())) {
      lines.add(
          "The tables of the sinks %s stay as they are. Appended rows will stand there twice, and an upserted row stays if its key does not come again."
              .concat(
                  " Rows that still wait in an outbox are written first, unless you drop them with semel sink --to latest.")
              .formatted(replay.sinks()));
    }
    return lines;
  }

  static ReplayTarget target(List<String> given) {
    String first = given.get(0);
    if (given.size() == 1 && (first.equals("earliest") || first.equals("latest"))) {
      return first.equals("earliest") ? new ReplayTarget.Earliest() : new ReplayTarget.Latest();
    }
    if (given.size() == 1 && DATE.matcher(first).matches()) {
      return new ReplayTarget.Time(Math.max(0, time(first).toEpochMilli()));
    }
    Map<TopicPartition, Position> offsets = new HashMap<>();
    for (String one : given) {
      Matcher parts = OFFSET.matcher(one);
      if (!parts.matches()
          || offsets.put(
                  new TopicPartition(parts.group(1), Integer.parseInt(parts.group(2))),
                  Position.at(Long.parseLong(parts.group(3)))
                      .atRow(parts.group(4) == null ? 0 : Integer.parseInt(parts.group(4))))
              != null) {
        throw new SemelException(
            "--to takes earliest, latest, a time such as 2025-03-01T12:00:00Z, or one TOPIC:PARTITION:OFFSET for each partition, not "
                + Printable.quoted(one)
                + ".");
      }
    }
    return new ReplayTarget.Offsets(offsets);
  }

  /** One with no zone is in UTC. */
  private static Instant time(String text) {
    try {
      TemporalAccessor parsed =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              text.length() == 10 ? text + "T00:00" : text.replace(' ', 'T'),
              ZonedDateTime::from,
              LocalDateTime::from);
      return parsed instanceof LocalDateTime local
          ? local.toInstant(ZoneOffset.UTC)
          : Instant.from(parsed);
    } catch (DateTimeException e) {
      throw new SemelException(
          Printable.quoted(text) + " is not a time such as 2025-03-01T12:00:00Z.", e);
    }
  }
}
