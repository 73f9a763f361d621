package dev.semel.internal.sim.database;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Position;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sink.Database;
import dev.semel.internal.sink.Findings;
import dev.semel.internal.sink.OutboxId;
import dev.semel.internal.sink.RowChange;
import dev.semel.internal.sink.RowLayout;
import dev.semel.internal.sink.SinkFault;
import dev.semel.internal.sink.SinkSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One thread's connection to the model. Its process may stall, freeze or die at each statement. */
final class ModelConnection implements Database {
  private final ModelDatabase database;
  private final SinkSpec sink;
  private final Hazards hazards;
  private ModelDatabase.@Nullable Transaction open;

  ModelConnection(ModelDatabase database, SinkSpec sink, Hazards hazards) {
    this.database = database;
    this.sink = sink;
    this.hazards = hazards;
  }

  @Override
  public Findings check(RowLayout layout, boolean keepsRejects) {
    return Findings.NONE;
  }

  @Override
  public @Nullable Position position(OutboxId outbox) {
    statement("reads an offset");
    Position position = database.position(outbox);
    hazards.pass("after it has read an offset in the database");
    return position;
  }

  @Override
  public void register(OutboxId outbox) {
    statement("adds an offset");
    database.register(outbox);
  }

  @Override
  public void move(OutboxId outbox, Position to) {
    database.commit(new ModelDatabase.Transaction(outbox, to, List.of(), List.of()));
  }

  @Override
  public boolean begin(OutboxId outbox, Position from, Position to) {
    statement("moves an offset");
    if (database.locks.remove(outbox) != null) {
      throw fault(
          SinkFault.Kind.TRANSIENT, "Another writer held the offset, and has been cut off.");
    }
    database.locks.put(outbox, this);
    boolean there = from.equals(database.position(outbox));
    // As an UPDATE that finds no row, it moves nothing otherwise, and the transaction stays open.
    open =
        new ModelDatabase.Transaction(
            outbox,
            there ? to : requireNonNull(database.position(outbox)),
            new ArrayList<>(),
            new ArrayList<>());
    return there;
  }

  @Override
  public void apply(RowLayout layout, List<RowChange> changes) {
    statement("writes rows");
    for (RowChange row : changes) {
      ModelDatabase.Change change = changeOf(layout, row);
      if (database.refuses(sink.name(), change)) {
        throw fault(SinkFault.Kind.ROW, "The row violates a constraint.");
      }
      transaction().changes().add(change);
    }
  }

  @Override
  public void reject(
      OutboxId outbox, Position at, RowLayout layout, RowChange change, SinkFault cause) {
    statement("sets a row aside");
    transaction().rejects().add(changeOf(layout, change));
  }

  private ModelDatabase.Change changeOf(RowLayout layout, RowChange row) {
    List<@Nullable String> fields = sink.format().read(row);
    Map<String, @Nullable String> columns = new LinkedHashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      columns.put(layout.columns().get(i).name(), fields.get(i));
    }
    return new ModelDatabase.Change(
        Collections.unmodifiableMap(columns),
        fields.subList(0, layout.keyColumns()),
        layout.upserts(),
        row.deletes());
  }

  @Override
  public void commit() {
    statement("commits");
    database.commit(transaction());
    rollBack();
    hazards.pass("after it has committed in the database");
    if (hazards.fails("the database's reply to a commit is lost")) {
      throw fault(SinkFault.Kind.TRANSIENT, "The connection has broken.");
    }
  }

  private ModelDatabase.Transaction transaction() {
    ModelDatabase.Transaction own = requireNonNull(open);
    if (!equals(database.locks.get(own.outbox()))) {
      throw fault(SinkFault.Kind.TRANSIENT, "The database has ended the transaction.");
    }
    return own;
  }

  private void statement(String action) {
    hazards.pass("before it " + action + " in the database");
    if (hazards.fails("the database fails over")) {
      database.failOver();
      throw fault(SinkFault.Kind.TRANSIENT, "The database is starting up.");
    }
    if (hazards.fails("the database is too slow")) {
      throw fault(SinkFault.Kind.TOO_SLOW, "The statement has timed out.");
    }
  }

  private SinkFault fault(SinkFault.Kind kind, String message) {
    rollBack();
    return new SinkFault(kind, kind == SinkFault.Kind.ROW ? "23514" : "08006", message, message);
  }

  @Override
  public void rollBack() {
    database.locks.values().remove(this);
    open = null;
  }

  @Override
  public void abort() {
    database.locks.values().remove(this);
  }

  @Override
  public void close() {
    rollBack();
  }
}
