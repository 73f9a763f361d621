package dev.semel.internal.assignment;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** One member while a {@link Placement} is worked out. */
final class MemberState {
  final Placement.Member member;
  final List<TopicPartition> granted = new ArrayList<>();
  final List<TopicPartition> kept = new ArrayList<>();
  final List<TopicPartition> promised = new ArrayList<>();
  final List<TopicPartition> awaited = new ArrayList<>();

  /** How many stages give it one task more than their even share. */
  int extras;

  /** How many tasks it runs only until their target is warm. */
  int lent;

  MemberState(Placement.Member member) {
    this.member = member;
  }

  String instance() {
    return member.subscription().instance();
  }
}
