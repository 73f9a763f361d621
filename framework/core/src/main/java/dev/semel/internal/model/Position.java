package dev.semel.internal.model;

import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * The next offset to process, with the leader epoch of the record before it. The epoch lets a
 * consumer notice that the log was truncated.
 */
public record Position(long offset, int leaderEpoch) {
  public static final int NO_LEADER_EPOCH = -1;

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
