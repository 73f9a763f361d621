package dev.semel.internal.commit;

import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.Tenure;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What the commit machine is told. Each {@link Effect.Call} is answered by exactly one reply. */
public sealed interface Event {
  /** An epoch was cut. Numbers rise, from 1. */
  record Sealed(long epoch, List<Part> parts) implements Event {}

  /** The generation or the set of tenures has changed. */
  record MembershipChanged(Membership membership) implements Event {}

  /** No further part of this tenure will be sealed. */
  record Release(Tenure tenure) implements Event {}

  /** Whether the producer's settings suit the epochs to come. If not, it is replaced first. */
  record ProducerSuits(boolean suits) implements Event {}

  /** An epoch, which may be yet to come, is too large to commit in time. It is not to be sent. */
  record TooLarge(long epoch) implements Event {}

  /** The latest {@link Effect.Wait} has passed. */
  record WaitOver() implements Event {}

  /** Reply: the call succeeded. */
  record Done() implements Event {}

  /** Reply to {@link Effect.ReadStamps}. A partition whose offset is still pending is left out. */
  record StampsRead(Map<TopicPartition, Optional<OffsetAndMetadata>> committed) implements Event {}

  /** Reply: the call failed. */
  record Failed(FailureKind kind, RuntimeException cause) implements Event {}
}
