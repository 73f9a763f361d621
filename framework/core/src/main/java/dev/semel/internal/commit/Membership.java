package dev.semel.internal.commit;

import dev.semel.internal.model.Tenure;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;

/**
 * A worker's place in its group, and the tenures that it held at that very moment. The broker
 * checks a member's generation but not its partitions, so the two are only ever used together.
 */
public record Membership(ConsumerGroupMetadata group, Set<Tenure> tenures) {
  public Membership {
    tenures = Set.copyOf(tenures);
  }
}
