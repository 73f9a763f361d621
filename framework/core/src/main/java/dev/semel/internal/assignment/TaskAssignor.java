package dev.semel.internal.assignment;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Configurable;
import org.jspecify.annotations.Nullable;

/** Plugs {@link Placement} into the classic group protocol. The consumer creates it by name. */
public final class TaskAssignor implements ConsumerPartitionAssignor, Configurable {
  /** The consumer setting through which it gets its {@link Link}. */
  public static final String LINK = "semel.assignor.link";

  /**
   * The way back to the worker.
   *
   * @param onInherited runs when the broker has handed a restarted static member its predecessor's
   *     assignment, with no rebalance. That assignment may be for other topics or partition counts,
   *     or the predecessor may have died owing the group the second round of a hand-over
   */
  public record Link(
      Supplier<SubscriptionData> subscription,
      Consumer<Standbys> onStandbys,
      Runnable onInherited) {}

  private @Nullable Link link;

  @Override
  public void configure(Map<String, ?> settings) {
    link = (Link) settings.get(LINK);
  }

  @Override
  public String name() {
    return "semel";
  }

  @Override
  public List<RebalanceProtocol> supportedProtocols() {
    return List.of(RebalanceProtocol.COOPERATIVE);
  }

  @Override
  public ByteBuffer subscriptionUserData(Set<String> topics) {
    return Objects.requireNonNull(link).subscription().get().encode();
  }

  @Override
  public GroupAssignment assign(org.apache.kafka.common.Cluster metadata, GroupSubscription group) {
    List<Placement.Member> members = new ArrayList<>();
    group
        .groupSubscription()
        .forEach(
            (id, joined) ->
                members.add(
                    new Placement.Member(
                        id,
                        Set.copyOf(joined.topics()),
                        joined.ownedPartitions(),
                        joined.generationId().orElse(-1),
                        SubscriptionData.decode(joined.userData()))));
    var placed = Placement.assign(members, topic -> metadata.partitionsForTopic(topic).size());
    Map<String, Assignment> assignments = new HashMap<>();
    placed.forEach(
        (id, share) ->
            assignments.put(
                id,
                new Assignment(
                    share.partitions(), new AssignmentData(id, share.standbys()).encode())));
    return new GroupAssignment(assignments);
  }

  @Override
  public void onAssignment(Assignment assignment, ConsumerGroupMetadata group) {
    AssignmentData assignmentData = AssignmentData.decode(assignment.userData());
    Objects.requireNonNull(link).onStandbys().accept(assignmentData.standbys());
    if (!assignmentData.memberId().equals(group.memberId())) {
      Objects.requireNonNull(link).onInherited().run();
    }
  }
}
