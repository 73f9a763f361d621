package dev.semel.generator;

import dev.semel.generator.steps.ReadStep;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Makes random input. */
final class Inputs {
  /** Between them they reach each of up to three partitions. */
  private static final int KEYS = 6;

  private static final long START = 600;

  private Inputs() {}

  static List<Sent> of(List<Node> sources, int partitions, Dice dice) {
    // On a coarse grid many times are equal or on an edge. On a fine one, a sort leaves few ties.
    int grid = dice.toss() ? 5 : 1;
    int keys = 1 + dice.below(KEYS);
    boolean hotKey = dice.oneIn(3);
    boolean stragglers = dice.toss();
    boolean tombstones = dice.oneIn(3);
    long jumpsAt = dice.oneIn(4) ? START + dice.below(500) : Long.MAX_VALUE;
    boolean reachesEveryPartition = !dice.oneIn(3);
    List<Deque<Sent>> topics = new ArrayList<>();
    for (Node source : sources) {
      long disorder = ((ReadStep) source.step()).disorder();
      Deque<Sent> records = new ArrayDeque<>();

      long now = START;
      for (int left = 5 + dice.below(50 / sources.size()); left > 0; left--) {
        now += dice.below(dice.oneIn(10) ? 200 : 25);
        now += now >= jumpsAt && now < Log.JUMP ? 2 * Log.JUMP : 0;
        long delay = stragglers && dice.oneIn(5) ? dice.below(150) : dice.below((int) disorder + 1);
        String key = "k" + (hotKey && !dice.oneIn(4) ? 0 : dice.below(keys));
        Sent sent =
            record(source, records.size(), key, Math.floorDiv(now - delay + grid - 1, grid) * grid);
        boolean deletes = tombstones && dice.oneIn(6);
        records.add(deletes ? new Sent(sent.topic(), key, null, sent.time(), false) : sent);
      }
      Set<Integer> reached = new HashSet<>();
      for (int key = 0; reachesEveryPartition && key < KEYS; key++) {
        Sent last = record(source, records.size(), "k" + key, now + 100 + dice.below(400));
        if (reached.add(last.partition(partitions))) {
          records.add(last);
        }
      }
      topics.add(records);
    }
    return interleave(topics, dice);
  }

  private static Sent record(Node source, int number, String key, long time) {
    return new Sent(source.name(), key, source.name() + number + "@" + time, time, false);
  }

  /** At times each topic comes wholly before the one that was declared before it. */
  private static List<Sent> interleave(List<Deque<Sent>> topics, Dice dice) {
    boolean inTurn = dice.toss();
    List<Sent> all = new ArrayList<>();
    while (!topics.isEmpty()) {
      Sent next = (inTurn ? topics.get(topics.size() - 1) : dice.oneOf(topics)).removeFirst();
      all.add(new Sent(next.topic(), next.key(), next.value(), next.time(), dice.oneIn(50)));
      topics.removeIf(Deque::isEmpty);
    }
    return all;
  }
}
