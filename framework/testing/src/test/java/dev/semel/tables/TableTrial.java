package dev.semel.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Table;
import dev.semel.Topic;
import dev.semel.internal.sim.Rescaler;
import dev.semel.testing.Insider;
import dev.semel.testing.Simulation;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/**
 * One random plan of tables, and some rounds of random changes under the simulator's faults. Every
 * table is written out. After each round its rows must be the database's, and each row that it
 * emitted on the way must keep its promise. The last round deletes all, and must leave no state.
 */
public final class TableTrial {
  private static final int SOURCES = 2;
  private static final int ROUNDS = 4;

  private record Sent(int source, String key) {}

  private final long seed;
  private final Random random;
  private final AtomicBoolean mended = new AtomicBoolean();
  private final List<Node> nodes = new ArrayList<>();
  private final Simulation simulation;
  private final boolean failures;

  /** The bad rows that no later record has replaced. */
  private final Map<Sent, Row> refused = new LinkedHashMap<>();

  private final List<Set<String>> seen = new ArrayList<>();
  private List<History> histories = new ArrayList<>();
  private boolean rescaled;

  /**
   * Has the stages rescaled between the rounds. The promises go by fixed partitions, so only the
   * rows at rest are checked then.
   */
  public TableTrial rescaled() {
    rescaled = true;
    return this;
  }

  public TableTrial(long seed) {
    this.seed = seed;
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.failures = random.nextInt(3) == 0;
    this.simulation = seed % 8 == 0 ? Simulation.withoutFaults() : Simulation.withFaults(seed);
    IntStream.range(0, SOURCES).forEach(source -> nodes.add(new Nodes.Source(source, mended::get)));
    IntStream.range(0, 1 + random.nextInt(4))
        .forEach(more -> nodes.add(Nodes.random(random, nodes.size())));
  }

  private static Topic<String, Row> output(int node) {
    return Topic.json("n" + node, Row.class);
  }

  private Pipeline pipeline() {
    Pipeline pipeline = Pipeline.named("job");
    if (failures) {
      OnFailure policy =
          random.nextBoolean()
              ? OnFailure.deadLetter()
              : OnFailure.deadLetter()
                  .afterRetries(1, Duration.ofMillis(20), Duration.ofMillis(20));
      pipeline.onFailure(policy);
    }
    List<Table<String, Row>> tables = new ArrayList<>();
    for (Node node : nodes) {
      Table<String, Row> table =
          node.build("step" + tables.size(), pipeline, tables).withSerde(Row.SERDE);
      table.write(output(tables.size()));
      tables.add(table);
      histories.add(new History(Map.of(), List.of()));
      seen.add(new HashSet<>());
    }
    return pipeline;
  }

  public void run() {
    try (Database database = new Database(SOURCES)) {
      simulation.partitions(History.PARTITIONS).start(pipeline());
      for (int round = 0; round < ROUNDS; round++) {
        for (int left = 1 + random.nextInt(20); left > 0; left--) {
          send(new Sent(random.nextInt(SOURCES), anyKey()), anyRow(), database);
        }
        check(database);
        if (rescaled && round < ROUNDS - 1) {
          rescale(round);
        }
        if (failures && random.nextBoolean()) {
          redrive(database);
        }
      }
      for (int source = 0; source < SOURCES; source++) {
        for (String key : Row.KEYS) {
          send(new Sent(source, key), null, database);
        }
      }
      check(database);
      assertThat(Insider.keyedEntries(simulation)).as("entries of state").isZero();
    } catch (SQLException | RuntimeException | AssertionError e) {
      throw new AssertionError(
          "The seed %d fails, with the tables %s: %s".formatted(seed, nodes, e.getMessage()), e);
    }
  }

  private void rescale(int round) {
    if (round == 1) {
      new Rescaler(simulation).growSources(3 * History.PARTITIONS);
    } else {
      new Rescaler(simulation).rescaleBehindShuffles(1 + random.nextInt(7));
    }
  }

  private String anyKey() {
    return Row.KEYS.get(random.nextInt(Row.KEYS.size()));
  }

  private Row anyRow() {
    int sign = failures && random.nextInt(4) == 0 ? -1 : 1;
    return random.nextInt(5) == 0
        ? null
        : new Row(random.nextInt(6) == 0 ? null : anyKey(), sign * (1L + random.nextInt(12)));
  }

  private void send(Sent sent, Row row, Database database) throws SQLException {
    simulation.send(((Nodes.Source) nodes.get(sent.source)).topic(), sent.key, row);
    if (row != null && row.n() < 0) {
      refused.put(sent, row);
    } else {
      refused.remove(sent);
      database.put(sent.source, sent.key, row);
    }
  }

  private void redrive(Database database) throws SQLException {
    mended.set(true);
    simulation.redrive();
    for (var row : refused.entrySet()) {
      database.put(row.getKey().source, row.getKey().key, row.getValue());
    }
    refused.clear();
    check(database);
    mended.set(false);
  }

  private void check(Database database) throws SQLException {
    List<History> now = new ArrayList<>();
    for (int number = 0; number < nodes.size(); number++) {
      Set<String> old = seen.get(number);
      History history =
          new History(
              histories.get(number).atEnd(),
              simulation.records(output(number)).stream()
                  .filter(row -> old.add(row.partition() + ":" + row.offset()))
                  .toList());
      assertThat(history.atEnd())
          .as("the table %d", number)
          .isEqualTo(database.compute(number, nodes.get(number)));
      for (String key : number < SOURCES || rescaled ? List.<String>of() : Row.KEYS) {
        checkEachRow(number, key, history, now);
      }
      now.add(history);
    }
    histories = now;
  }

  private void checkEachRow(int number, String key, History history, List<History> earlier) {
    Node node = nodes.get(number);
    List<Row> emitted = history.of(key);
    Node.Promise promise = node.promise(key, earlier);
    assertThat(Promises.firstBroken(promise, emitted))
        .as(
            "the unexplained row of %s in table %d, among %s, from %s",
            key, number, emitted, promise.lanes())
        .isEqualTo(-1);
    Row before = history.atRest().get(key);
    for (Row row : emitted) {
      assertThat(row != null || before != null || !node.sparesTombstones())
          .as("only a row is deleted, of %s in table %d, among %s", key, number, emitted)
          .isTrue();
      before = row;
    }
  }
}
