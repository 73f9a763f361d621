package dev.semel.internal.kafka;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Configurable;
import org.jspecify.annotations.Nullable;

/** Plugs {@link Placement} into the classic group protocol. The consumer creates it by name. */
public final class TaskAssignor implements ConsumerPartitionAssignor, Configurable {
  /** The consumer setting through which it gets its {@link Link}. */
  static final String LINK = "semel.assignor.link";

  private static final byte FORMAT = 1;

  /**
   * The way back to the worker.
   *
   * @param onOutdated runs when an assignment was made for other topics than the member has now.
   *     The broker hands a restarted static member its old assignment without a rebalance
   */
  record Link(Supplier<Preference> preference, Runnable onOutdated) {}

  private @Nullable Link link;
  private Set<String> subscribed = Set.of();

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
    subscribed = Set.copyOf(topics);
    return Objects.requireNonNull(link).preference().get().encode();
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
                        Preference.decode(joined.userData()))));
    var placed = Placement.assign(members, topic -> metadata.partitionsForTopic(topic).size());
    Map<String, Assignment> assignments = new HashMap<>();
    for (Placement.Member member : members) {
      assignments.put(
          member.id(),
          new Assignment(placed.getOrDefault(member.id(), List.of()), digest(member.topics())));
    }
    return new GroupAssignment(assignments);
  }

  @Override
  public void onAssignment(Assignment assignment, ConsumerGroupMetadata group) {
    ByteBuffer data = assignment.userData();
    if (data != null
        && data.remaining() > Integer.BYTES
        && data.getInt(data.position() + 1) != digest(subscribed).getInt(1)) {
      Objects.requireNonNull(link).onOutdated().run();
    }
  }

  private static ByteBuffer digest(Collection<String> topics) {
    int hash = String.join(",", new TreeSet<>(topics)).hashCode();
    return ByteBuffer.allocate(1 + Integer.BYTES).put(FORMAT).putInt(hash).flip();
  }
}
