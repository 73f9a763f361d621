package dev.semel.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Pipeline;
import dev.semel.Table;
import dev.semel.Topic;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.watermark.Promise;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;

/** The kinds of {@link Node}. */
final class Nodes {
  private static final long MODULUS = 1_009;

  private Nodes() {}

  /** Returns a table that follows some of so many earlier ones. */
  static Node random(Random random, int earlier) {
    int from = random.nextInt(earlier);
    int other = random.nextInt(earlier);
    return switch (random.nextInt(8)) {
      case 0 -> new RowByRow(from, oneOf(random, Change.values()));
      case 1, 2 -> new KeyJoin(from, other, oneOf(random, Side.values()), false);
      case 3, 4 -> new ForeignKeyJoin(from, other, random.nextBoolean());
      case 5 -> new KeyJoin(0, 1, oneOf(random, Side.values()), true);
      default -> new Grouped(from, oneOf(random, Total.values()), oneOf(random, Total.values()));
    };
  }

  private static <T> T oneOf(Random random, T[] choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** A topic. A negative number is a bad row until it is mended. */
  record Source(int number, BooleanSupplier mended) implements Node {
    Topic<String, Row> topic() {
      return Topic.json("source" + number, Row.class);
    }

    @Override
    public Table<String, Row> build(
        String name, Pipeline pipeline, List<Table<String, Row>> earlier) {
      return pipeline
          .table(topic())
          .map(
              row -> {
                if (row.n() < 0 && !mended.getAsBoolean()) {
                  throw new IllegalArgumentException("negative");
                }
                return new Row(row.ref(), Math.abs(row.n()));
              });
    }

    @Override
    public String sql() {
      return "SELECT k, ref, ABS(n) AS n FROM source" + number;
    }

    @Override
    public Promise promise(String key, List<History> earlier) {
      throw new UnsupportedOperationException("Its rows are those that were sent.");
    }

    @Override
    public String toString() {
      return "Source" + number;
    }
  }

  enum Change {
    FILTER,
    MAP,
    STORE,
    SHUFFLE,
    THROUGH_A_FLOW
  }

  record RowByRow(int from, Change change) implements Node {
    @Override
    public Table<String, Row> build(
        String name, Pipeline pipeline, List<Table<String, Row>> earlier) {
      Table<String, Row> rows = earlier.get(from);
      return switch (change) {
        case FILTER -> rows.filter(row -> apply(row) != null);
        case MAP -> rows.map(this::apply);
        case STORE -> rows.stored(name);
        case SHUFFLE -> rows.shuffle(Topic.json(name, Row.class));
        case THROUGH_A_FLOW -> rows.toFlow().latestPerKey().toTable(name);
      };
    }

    private Row apply(Row row) {
      return row == null || (change == Change.FILTER && row.n() % 3 == 0)
          ? null
          : change == Change.MAP ? Row.keyedBy(row.n() / 2) : row;
    }

    @Override
    public String sql() {
      return switch (change) {
        case FILTER -> "SELECT * FROM n%d WHERE MOD(n, 3) <> 0".formatted(from);
        case MAP -> "SELECT k, %s AS ref, n / 2 AS n FROM n%d".formatted(Row.keySql("n / 2"), from);
        default -> "SELECT * FROM n" + from;
      };
    }

    @Override
    public Promise promise(String key, List<History> earlier) {
      return new Promise(
          List.of(earlier.get(from).lane(key)), lanes -> apply(lanes.get(0).get(key)));
    }

    @Override
    public boolean sparesTombstones() {
      return change == Change.STORE;
    }
  }

  private static Row pair(Row left, Row right) {
    return new Row(
        right != null && right.ref() != null ? right.ref() : left == null ? null : left.ref(),
        (31 * (left == null ? 500 : left.n()) + (right == null ? 700 : right.n())) % MODULUS);
  }

  private static final String PAIR_SQL =
      "COALESCE(r.ref, l.ref) AS ref, MOD(31 * COALESCE(l.n, 500) + COALESCE(r.n, 700), "
          + MODULUS
          + ") AS n";

  enum Side {
    INNER,
    LEFT,
    OUTER
  }

  record KeyJoin(int left, int right, Side side, boolean copartitioned) implements Node {
    @Override
    public Table<String, Row> build(
        String name, Pipeline pipeline, List<Table<String, Row>> earlier) {
      Table<String, Row> own =
          copartitioned ? earlier.get(left).copartitioned() : earlier.get(left);
      Table<String, Row> other =
          copartitioned ? earlier.get(right).copartitioned() : earlier.get(right);
      return switch (side) {
        case INNER -> own.join(name, other, Nodes::pair);
        case LEFT -> own.leftJoin(name, other, Nodes::pair);
        case OUTER -> own.outerJoin(name, other, Nodes::pair);
      };
    }

    @Override
    public String sql() {
      String template = "SELECT %s.k, %s FROM n%d l %s JOIN n%d r ON l.k = r.k";
      String fromLeft =
          template.formatted("l", PAIR_SQL, left, side == Side.INNER ? "INNER" : "LEFT", right);
      return side == Side.OUTER
          ? fromLeft + " UNION " + template.formatted("r", PAIR_SQL, left, "RIGHT", right)
          : fromLeft;
    }

    @Override
    public Promise promise(String key, List<History> earlier) {
      return new Promise(
          List.of(earlier.get(left).lane(key), earlier.get(right).lane(key)),
          lanes -> {
            Row own = lanes.get(0).get(key);
            Row other = lanes.get(1).get(key);
            boolean missing =
                own == null
                    ? side != Side.OUTER || other == null
                    : other == null && side == Side.INNER;
            return missing ? null : pair(own, other);
          });
    }
  }

  record ForeignKeyJoin(int left, int right, boolean inner) implements Node {
    @Override
    public Table<String, Row> build(
        String name, Pipeline pipeline, List<Table<String, Row>> earlier) {
      return inner
          ? earlier.get(left).joinOn(name, earlier.get(right), Row::ref, Nodes::pair)
          : earlier.get(left).leftJoinOn(name, earlier.get(right), Row::ref, Nodes::pair);
    }

    @Override
    public String sql() {
      return "SELECT l.k, %s FROM n%d l %s JOIN n%d r ON l.ref = r.k"
          .formatted(PAIR_SQL, left, inner ? "INNER" : "LEFT", right);
    }

    @Override
    public Promise promise(String key, List<History> earlier) {
      List<Map<String, Row>> own = earlier.get(left).lane(key);
      List<String> refs =
          own.stream()
              .flatMap(rows -> rows.values().stream())
              .map(Row::ref)
              .filter(Objects::nonNull)
              .distinct()
              .toList();
      return new Promise(
          Stream.concat(Stream.of(own), refs.stream().map(earlier.get(right)::lane)).toList(),
          lanes -> {
            Row row = lanes.get(0).get(key);
            Row referred =
                row == null || row.ref() == null
                    ? null
                    : lanes.get(1 + refs.indexOf(row.ref())).get(row.ref());
            return row == null || (inner && referred == null) ? null : pair(row, referred);
          });
    }
  }

  record Grouped(int from, Total first, Total second) implements Node {
    @Override
    public Table<String, Row> build(
        String name, Pipeline pipeline, List<Table<String, Row>> earlier) {
      return earlier
          .get(from)
          .groupBy(
              name,
              Serdes.String(),
              Row::ref,
              first.aggregate.and(second.aggregate, Grouped::both));
    }

    private static Row both(long first, long second) {
      return Row.keyedBy((7 * first + second) % MODULUS);
    }

    @Override
    public String sql() {
      String both =
          "MOD(7 * CAST(%s AS BIGINT) + CAST(%s AS BIGINT), %d)"
              .formatted(first.sql, second.sql, MODULUS);
      return "SELECT k, %s AS ref, n FROM (SELECT ref AS k, %s AS n FROM (SELECT *, %s FROM n%d) WHERE ref IS NOT NULL GROUP BY ref)"
          .formatted(Row.keySql("n"), both, Total.RANKS, from);
    }

    /** Each of the senders is a lane. */
    @Override
    public Promise promise(String group, List<History> earlier) {
      return new Promise(
          IntStream.range(0, History.PARTITIONS)
              .mapToObj(
                  sender ->
                      earlier
                          .get(from)
                          .lane(
                              (key, row) ->
                                  group.equals(row.ref())
                                      && Partitioning.of(key.getBytes(UTF_8), History.PARTITIONS)
                                          == sender))
              .toList(),
          lanes -> {
            Map<String, Row> byKey = new TreeMap<>();
            lanes.forEach(byKey::putAll);
            List<Row> rows = List.copyOf(byKey.values());
            return rows.isEmpty()
                ? null
                : both(first.ofAll.applyAsLong(rows), second.ofAll.applyAsLong(rows));
          });
    }
  }
}
