package dev.semel.internal.sink;

import dev.semel.internal.model.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a sink's database, which it opens when needed. Every method blocks, for a
 * bounded time, and may throw a {@link SinkFault}. No transaction is open after that. For one
 * thread.
 */
public interface Database extends AutoCloseable {
  /** Compares the table with a layout, and changes nothing. */
  Findings check(RowLayout layout, boolean keepsRejects);

  /** Returns where an outbox goes on, or null if the database has no offset for it. */
  @Nullable Position position(OutboxId outbox);

  /** Gives an outbox the offset 0, unless it has one. */
  void register(OutboxId outbox);

  /** Sets an outbox's offset, whatever it was. */
  void move(OutboxId outbox, Position to);

  /**
   * Begins a transaction that moves an outbox's offset, and returns whether that was at {@code
   * from}. No other transaction can move it before this one ends.
   */
  boolean begin(OutboxId outbox, Position from, Position to);

  /** Adds changes to the transaction, with the effect of applying them one by one. */
  void apply(RowLayout layout, List<RowChange> changes);

  /** Adds the record of a row that the database has refused to the transaction. */
  void reject(OutboxId outbox, Position at, RowLayout layout, RowChange change, SinkFault cause);

  /** If this throws any other fault than a row's, the transaction may have committed. */
  void commit();

  void rollBack();

  /** Fails the call that is under way, and all later ones. Any thread. */
  void abort();

  @Override
  void close();
}
