package dev.semel.internal.commit;

import dev.semel.internal.model.Tenure;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What the commit machine wants done, in the order given. */
public sealed interface Effect {
  /** A call to Kafka, which must be answered. At most one is unanswered at a time. */
  sealed interface Call extends Effect {}

  /** Close the producer, if any, and start a new one. That ends the old one's transaction. */
  record OpenProducer() implements Call {}

  /** Begin a transaction, and put these offsets in it. */
  record BeginWithOffsets(
      Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group)
      implements Call {}

  /** Commit offsets outside any transaction, if the worker still holds all these tenures. */
  record CommitOffsetsAlone(Map<TopicPartition, OffsetAndMetadata> offsets, Set<Tenure> tenures)
      implements Call {}

  /** Send the parts' outputs and changelog records. */
  record SendRecords(List<Part> parts) implements Call {}

  /** Commit the transaction or, without one, wait until all records are acknowledged. */
  record CommitRecords() implements Call {}

  /** Abort the transaction. */
  record Abort() implements Call {}

  /** Succeed only if the group has this member. */
  record ConfirmMember(String memberId) implements Call {}

  /** Read the stable committed offsets. */
  record ReadStamps(Set<TopicPartition> partitions) implements Call {}

  /** Send {@link Event.WaitOver} after this long, in place of any that is still due. */
  record Wait(long millis) implements Effect {}

  /** The part has committed: write its changes to its store. */
  record Apply(Part part) implements Effect {}

  /** The tenure's work is void. End it, and start its task again from the committed offsets. */
  record Rewind(Tenure tenure) implements Effect {}

  /**
   * The epoch is over, and its committed parts are applied.
   *
   * @param whole whether every part is known to have committed
   */
  record Settled(long epoch, List<Part> committed, boolean whole) implements Effect {}

  /**
   * Nothing of the tenure is, or ever will be, in flight.
   *
   * @param whole whether all that it sealed is known to have committed
   */
  record Released(Tenure tenure, boolean whole) implements Effect {}

  /** Stop the pipeline. */
  record Stop(RuntimeException cause) implements Effect {}
}
