package dev.semel.generator;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Runs a case in the plainest way that the manual allows: one record at a time, on one thread, with
 * calls that answer at once and code that is never flaky. It shares no code with the runtime.
 *
 * <p>What waits for a time fires when a source partition's watermark passes it, if nothing else
 * feeds its step. All else fires after the last record, as if those watermarks were slow.
 */
final class Interpreter {
  private static final int MAX_RECORDS_PER_FLOW = 200;

  /** The simulator gives a pipeline five minutes to finish, and a wait may double. */
  private static final long MAX_WAITING_MILLIS = 60_000;

  /** The steps that one record or firing goes through, and what they leave if none fails. */
  static final class Segment {
    final String name;
    final String partition;
    final Item entered;
    final Deque<Runnable> undo = new ArrayDeque<>();
    final List<Runnable> effects = new ArrayList<>();
    final List<Runnable> handOvers = new ArrayList<>();
    final Set<String> refusers = new HashSet<>();

    /** Whether the record at hand might as well have come of another segment's work. */
    boolean shared;

    private Segment(String name, String partition, Item entered) {
      this.name = name;
      this.partition = partition;
      this.entered = entered;
    }
  }

  private record Alarm(
      long due, int step, int serial, String partition, boolean atOnce, Runnable firing) {}

  final Layout layout;
  final Log log;
  final Expected expected = new Expected();
  private final Map<String, Meaning> steps = new LinkedHashMap<>();
  private final NavigableSet<Alarm> alarms =
      new TreeSet<>(
          Comparator.comparingLong(Alarm::due)
              .thenComparingInt(Alarm::step)
              .thenComparingInt(Alarm::serial));
  private final List<Runnable> clockAlarms = new ArrayList<>();
  private final List<Node> nodes;
  private final long waitMillis;
  private int alarmsMade;
  private boolean ending;
  private Segment segment;

  private Interpreter(Case of) {
    layout = new Layout(of);
    log = new Log(of, layout);
    nodes = of.nodes();
    waitMillis = of.retries().waitMillis();
    nodes.forEach(node -> steps.put(node.name(), new Meaning(this, node)));
  }

  /** Throws {@link Unfit} if the case has no one right result. */
  static Expected run(Case of) {
    return new Interpreter(of).run();
  }

  private Expected run() {
    log.entries.forEach(this::read);
    fire(alarm -> alarm.due < log.horizon);
    ending = true;
    clockAlarms.forEach(Runnable::run);
    expected.output.forEach((sink, items) -> expected.due.put(sink, List.copyOf(items)));
    fire(alarm -> true);
    Unfit.unless(
        nodes.stream().mapToLong(this::retriesOf).sum() * waitMillis <= MAX_WAITING_MILLIS,
        "less waiting");
    return expected;
  }

  /** A guess, by the longest of the flows that the node takes and makes. */
  private long retriesOf(Node node) {
    Trouble trouble = node.trouble();
    long records =
        Stream.concat(node.inputs().stream(), Stream.of(node.name()))
            .mapToLong(flow -> expected.traffic.getOrDefault(flow, 0))
            .max()
            .orElseThrow();
    return trouble.flakyOneIn() == 0 ? 0 : records * trouble.runs().length() / trouble.flakyOneIn();
  }

  private void read(Log.Entry entry) {
    fire(alarm -> entry.partition().equals(alarm.partition) && alarm.due < entry.watermark());
    Sent sent = entry.sent();

    Item item =
        new Item(
            sent.key(),
            sent.value(),
            entry.time(),
            entry.time() < entry.watermark() ? entry.watermark() : Item.ON_TIME,
            new Labels(null, sent.time(), entry.undated()),
            sent.topic() + ":" + sent.key(),
            true);
    Meaning source = steps.get(sent.topic());
    attempt(
        "topic " + sent.topic(),
        entry.partition(),
        item,
        () -> entry.source().step().accept(source, item));
  }

  private void fire(Predicate<Alarm> due) {
    while (alarms.stream().anyMatch(due)) {
      Alarm next = alarms.stream().filter(due).findFirst().orElseThrow();
      alarms.remove(next);
      next.firing.run();
    }
  }

  /** Does all of a segment's work, or makes a dead letter of what entered it. */
  void attempt(String name, String partition, Item entered, Runnable work) {
    Segment own = new Segment(name, partition, entered);
    segment = own;
    try {
      work.run();
    } catch (Trouble.Bad e) {
      own.undo.forEach(Runnable::run);
      expected.dead.add(Expected.deadLetter(name, entered.key(), entered.value()));
      return;
    }
    own.effects.forEach(Runnable::run);
    own.handOvers.forEach(Runnable::run);
  }

  Segment segment() {
    return segment;
  }

  void pass(String flow, Item item) {
    Unfit.unless(
        expected.traffic.merge(flow, 1, Integer::sum) <= MAX_RECORDS_PER_FLOW, "fewer records");
    for (Node node : nodes) {
      List<String> inputs = node.inputs();
      if (!inputs.isEmpty() && inputs.get(0).equals(flow)) {
        node.step().accept(steps.get(node.name()), item);
      }
      if (inputs.size() == 2 && inputs.get(1).equals(flow)) {
        node.step().acceptOther(steps.get(node.name()), item);
      }
    }
  }

  void addAlarm(Node node, long time, String partition, boolean atOnce, Runnable firing) {
    alarms.add(
        new Alarm(
            time + layout.into(node).lag(),
            nodes.indexOf(node),
            alarmsMade++,
            layout.of(node.name()).is(Shape.Trait.PACED) ? partition : null,
            atOnce,
            firing));
  }

  /** Fires what is to fire at once in the steps that a node feeds. */
  void fireOverdueAfter(Node node) {
    fire(alarm -> alarm.atOnce && layout.feeds(node, nodes.get(alarm.step)));
  }

  void addClockAlarm(Runnable firing) {
    clockAlarms.add(firing);
  }

  /** Returns whether the work at hand may come before or after the wall clock has moved. */
  boolean ending() {
    return ending;
  }
}
