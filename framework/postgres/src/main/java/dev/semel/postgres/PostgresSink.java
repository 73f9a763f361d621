package dev.semel.postgres;

import static java.util.Objects.requireNonNull;

import dev.semel.DatabaseSink;
import dev.semel.SemelException;
import dev.semel.internal.plan.Names;
import dev.semel.internal.postgres.PostgresDatabase;
import dev.semel.internal.postgres.rows.CopyFormat;
import dev.semel.internal.postgres.rows.Mapping;
import dev.semel.internal.sink.SinkSpec;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * A table that a flow or a {@code Table} is written to. Each field of a value goes to the column of
 * its name, in which case and underscores do not count. Immutable: each method returns a new sink.
 */
public final class PostgresSink<K, V> implements DatabaseSink<K, V> {
  private static final Duration USUAL_KEEP = Duration.ofDays(1);
  private static final Duration LONGEST_KEEP = Duration.ofDays(100_000);

  private final DataSource source;
  private final Mapping mapping;
  private final String name;
  private final int partitions;
  private final Duration keep;

  /**
   * One partition keeps the order of all changes, which unique columns beside the key depend on.
   */
  PostgresSink(DataSource source, Mapping mapping) {
    this(source, mapping, mapping.table().toString(), mapping.upserts() ? 1 : 0, USUAL_KEEP);
  }

  private PostgresSink(
      DataSource source, Mapping mapping, String name, int partitions, Duration keep) {
    this.source = source;
    this.mapping = mapping;
    this.name = name;
    this.partitions = partitions;
    this.keep = keep;
  }

  /**
   * Writes each record's key to one column. If the value has a field for that column too, it must
   * be null or equal to the key.
   */
  public <K2> PostgresSink<K2, V> key(String column, Class<K2> type) {
    return with(mapping.withKey(requireNonNull(column, "column"), type));
  }

  /** As the other, for a key with a field for each of several columns. */
  public <K2> PostgresSink<K2, V> key(Class<K2> type) {
    return with(mapping.withKey(null, type));
  }

  /** Writes each value whole to one column, as a plain number or text must be. */
  public PostgresSink<K, V> value(String column) {
    return with(mapping.withValueColumn(requireNonNull(column, "column")));
  }

  /** Writes a field of the key or the value to a column with another name. */
  public PostgresSink<K, V> column(String field, String column) {
    return with(mapping.renaming(field, column));
  }

  /** Leaves out a field of the value. */
  public PostgresSink<K, V> without(String field) {
    return with(mapping.without(field));
  }

  /** Writes a field as JSON, such as a list that would be an array otherwise. */
  public PostgresSink<K, V> json(String field) {
    return with(mapping.asJson(field));
  }

  /**
   * Names the sink, and so its outbox and its offsets. Otherwise it has the name of its table. A
   * sink with a new name starts anew.
   */
  public PostgresSink<K, V> named(String newName) {
    return new PostgresSink<>(source, mapping, Names.check("sink", newName), partitions, keep);
  }

  /**
   * Sets how many partitions the outbox is created with, and so how many workers can write at once.
   * Otherwise an upsert has one, and an append has as many as the stage that feeds it has tasks.
   * With several, only the changes of one key keep their order.
   */
  public PostgresSink<K, V> partitions(int count) {
    if (count < 1) {
      throw new SemelException("The sink '" + name + "' needs at least one partition.");
    }
    return new PostgresSink<>(source, mapping, name, count, keep);
  }

  /**
   * Sets how long written rows stay in the outbox; a day otherwise. If the database is restored
   * from a backup that is no older, the sink writes the missing rows again.
   */
  public PostgresSink<K, V> keep(Duration time) {
    if (time.isNegative()) {
      throw new SemelException("The sink '" + name + "' cannot keep its rows for a negative time.");
    }
    return new PostgresSink<>(
        source, mapping, name, partitions, time.compareTo(LONGEST_KEEP) > 0 ? LONGEST_KEEP : time);
  }

  private <K2> PostgresSink<K2, V> with(Mapping changed) {
    return new PostgresSink<>(source, changed, name, partitions, keep);
  }

  @Override
  public Object description() {
    try {
      Names.check("sink", name);
    } catch (SemelException e) {
      throw new SemelException(
          e.getMessage() + " It is that of its table, unless named(...) gives it another.");
    }
    CopyFormat format = mapping.format();
    return new SinkSpec(
        name,
        format.layout(),
        format,
        partitions,
        keep,
        () -> new PostgresDatabase(source, mapping.table(), partitions == 1));
  }
}
