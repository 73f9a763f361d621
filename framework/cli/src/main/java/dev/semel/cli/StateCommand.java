package dev.semel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.SemelException;
import dev.semel.cli.text.Printable;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.query.LoggedState;
import dev.semel.internal.query.Queries;
import dev.semel.internal.query.Rendering;
import dev.semel.internal.query.StateEdit;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.state.StateSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "state",
    description = "Read a pipeline's committed state, or mend one key of a stopped pipeline.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StateCommand implements Runnable {
  /** How many each verb has after the state. */
  private static final Map<String, Integer> ARGUMENTS =
      Map.of("export", 0, "get", 1, "delete", 1, "put", 2);

  record Line(String key, Object value) {}

  @ParentCommand Main semel;
  @Mixin PipelineOptions pipeline;

  @Parameters(index = "1", paramLabel = "get|export|put|delete", description = "What to do.")
  String verb;

  @Parameters(index = "2", paramLabel = "STATE", description = "The state's name.")
  String state;

  @Parameters(
      index = "3..*",
      paramLabel = "KEY [JSON]",
      hideParamSyntax = true,
      description = "The key, and for put its new value.")
  List<String> rest = new ArrayList<>();

  @Option(names = "--hex", description = "Keys are their bytes in hexadecimal, and not text.")
  boolean hex;

  @Option(
      names = "--partition",
      paramLabel = "N",
      description = "Where put adds a new key. Default: where Kafka's Java producer would.")
  @Nullable Integer partition;

  @Option(names = "--execute", description = "Do it. Without this, put and delete change nothing.")
  boolean execute;

  @Mixin KafkaOptions kafka;

  @Override
  public void run() {
    if (!Objects.equals(ARGUMENTS.get(verb), rest.size())) {
      throw new SemelException(
          "It takes one of: get STATE KEY, export STATE, put STATE KEY JSON, delete STATE KEY.");
    }
    Plan plan = PlanAccess.planOf(pipeline.load(semel::note));
    byte[] key = rest.isEmpty() ? null : keyOf(rest.get(0));
    Map<String, Object> settings = kafka.toMap();
    settings.put("processing.guarantee", "exactly_once"); // A change needs a transaction.
    try (Connection connection = Connection.open(Settings.of(settings), pipeline.name);
        TempDirectory scratch = TempDirectory.create("semel-state-");
        LoggedState source = new LoggedState(plan, state, key, connection, scratch.path())) {
      StateSpec spec = Queries.stateIn(plan, state);
      Queries queries = new Queries(source, state);
      if (key == null) {
        export(spec, queries);
      } else if (verb.equals("get")) {
        Object found =
            queries
                .get(key)
                .orElseThrow(
                    () ->
                        new SemelException("The state '" + state + "' has nothing for that key."));
        semel.out().line(Rendering.json(Rendering.of(spec, found)));
      } else {
        String json = verb.equals("put") ? rest.get(1) : null;
        StateEdit edit = new StateEdit(source, connection, state, key, json, partition);
        semel
            .out()
            .lines(
                List.of(
                    "Partition: " + edit.partition(),
                    "Before: " + before(spec, queries, key),
                    "After: " + Printable.line(requireNonNullElse(json, "nothing"))));
        if (execute) {
          edit.execute();
        }
        semel
            .out()
            .line(
                execute
                    ? "Done. Output that was already written stays as it is."
                    : "Nothing has changed. To do this, add --execute.");
      }
    }
  }

  /** A value that cannot be read may be the very thing to mend. */
  private static String before(StateSpec spec, Queries queries, byte[] key) {
    try {
      return queries
          .get(key)
          .map(found -> Rendering.json(Rendering.of(spec, found)))
          .orElse("nothing");
    } catch (SemelException e) {
      return Printable.line(String.valueOf(e.getMessage()));
    }
  }

  private byte[] keyOf(String given) {
    try {
      return hex ? HexFormat.of().parseHex(given) : given.getBytes(UTF_8);
    } catch (IllegalArgumentException e) {
      throw new SemelException("With --hex, a key needs two hexadecimal digits for each byte.", e);
    }
  }

  private void export(StateSpec spec, Queries queries) {
    List<Queries.Row> page = queries.range(null, null, Queries.MAX_KEYS);
    while (!page.isEmpty()) {
      semel
          .out()
          .lines(
              page.stream()
                  .map(
                      row ->
                          Rendering.json(
                              new Line(textOf(row.key()), Rendering.of(spec, row.value()))))
                  .toList());
      byte[] last = page.get(page.size() - 1).key();
      page = queries.range(Arrays.copyOf(last, last.length + 1), null, Queries.MAX_KEYS);
    }
  }

  private String textOf(byte[] key) {
    String text = hex ? HexFormat.of().formatHex(key) : new String(key, UTF_8);
    if (!Arrays.equals(keyOf(text), key)) {
      throw new SemelException("The state '" + state + "' has a key that is not text. Add --hex.");
    }
    return text;
  }
}
