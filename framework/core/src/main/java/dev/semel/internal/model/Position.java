package dev.semel.internal.model;

import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * The next offset to process, with the leader epoch of the record before it. The epoch lets a
 * consumer notice that the log was truncated.
 *
 * @param row the next row of a shuffle's pack at that offset, or 0 for all that is there
 */
public record Position(long offset, int leaderEpoch, int row) {
  public static final int NO_LEADER_EPOCH = -1;

  public Position(long offset, int leaderEpoch) {
    this(offset, leaderEpoch, 0);
  }

  public boolean precedes(Position other) {
    return offset < other.offset || (offset == other.offset && Math.max(1, row) < other.row);
  }

  /** Returns {@code OFFSET} or {@code OFFSET:ROW}. */
  public String text() {
    return offset + (row == 0 ? "" : ":" + row);
  }

  public Position atRow(int newRow) {
    return new Position(offset, leaderEpoch, newRow);
  }

  public static Position at(long offset) {
    return new Position(offset, NO_LEADER_EPOCH);
  }

  public static Position of(OffsetAndMetadata offset) {
    return new Position(offset.offset(), offset.leaderEpoch().orElse(NO_LEADER_EPOCH));
  }

  public OffsetAndMetadata with(String metadata) {
    return new OffsetAndMetadata(
        offset, leaderEpoch < 0 ? Optional.empty() : Optional.of(leaderEpoch), metadata);
  }
}
