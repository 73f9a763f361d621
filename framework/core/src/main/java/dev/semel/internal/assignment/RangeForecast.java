package dev.semel.internal.assignment;

import java.util.BitSet;
import java.util.Collection;
import java.util.List;

/**
 * Chooses standbys under the consumer protocol, where the broker places the tasks and cannot be
 * told of state. Its range assignor cuts each topic into consecutive ranges, over the members in
 * the order of their instance ids. So a worker can work out what it would get if others died.
 */
public final class RangeForecast {
  private RangeForecast() {}

  /**
   * Returns the partition numbers that {@code worker} would run with up to {@code deaths} other
   * instances gone, beyond those that it runs with none gone.
   *
   * @param members the instance ids of all workers in the group
   * @param workersPerInstance taken to be the same for all
   */
  public static BitSet of(
      String worker, Collection<String> members, int workersPerInstance, int deaths, int tasks) {
    List<String> sorted = members.stream().sorted().toList();
    int rank = sorted.indexOf(worker);
    BitSet wanted = new BitSet();
    if (rank < 0) {
      return wanted;
    }
    int count = sorted.size();
    int mostBefore = Math.min(deaths, rank / workersPerInstance);
    for (int before = 0; before <= mostBefore; before++) {
      int mostAfter = Math.min(deaths - before, (count - 1 - rank) / workersPerInstance);
      for (int after = 0; after <= mostAfter; after++) {
        int newRank = rank - before * workersPerInstance;
        int left = count - (before + after) * workersPerInstance;
        wanted.set(start(newRank, left, tasks), start(newRank + 1, left, tasks));
      }
    }
    wanted.clear(start(rank, count, tasks), start(rank + 1, count, tasks));
    return wanted;
  }

  private static int start(int rank, int members, int tasks) {
    return rank * (tasks / members) + Math.min(rank, tasks % members);
  }
}
