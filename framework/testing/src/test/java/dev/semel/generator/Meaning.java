package dev.semel.generator;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What one step acts through in the {@link Interpreter}. Its state, its alarms and its output are
 * undone if the segment fails. A cell of state is named by a list, and its value is never changed.
 */
public final class Meaning {
  public final String name;
  private final Interpreter run;
  private final Node node;
  private final Map<Object, Object> cells = new HashMap<>();

  /** Never undone, since whether a record fails may depend on the order too. */
  private final Map<Object, Set<String>> strands = new HashMap<>();

  private int strandsMade;

  Meaning(Interpreter run, Node node) {
    this.name = node.name();
    this.run = run;
    this.node = node;
  }

  /** Returns the shape of all that the step takes. */
  public Shape shape() {
    return run.layout.into(node);
  }

  public Shape shapeOf(int input) {
    return run.layout.of(node.inputs().get(input));
  }

  public Log log() {
    return run.log;
  }

  public void emit(Item item) {
    run.pass(name, item);
  }

  public void emitRest(Item item) {
    run.pass(Node.restOf(name), item);
  }

  /** Runs work for a result of two records, which belongs to whichever of them comes second. */
  public void forEither(Runnable work) {
    boolean before = run.segment().shared;
    run.segment().shared = true;
    work.run();
    run.segment().shared = before;
  }

  /** Stands for {@link Wiring#checked}. */
  public String checked(String value) {
    if (node.trouble().isBad(name, value)) {
      Unfit.unless(!run.segment().shared, "one record to put a failure down to");
      throw new Trouble.Bad();
    }
    return value;
  }

  public void write(Item item) {
    run.segment()
        .effects
        .add(
            () -> run.expected.output.computeIfAbsent(name, unused -> new ArrayList<>()).add(item));
  }

  /** Finds the record at hand late. */
  public void refuse() {
    Interpreter.Segment segment = run.segment();
    Unfit.unless(!segment.shared, "one record to set aside");
    String late = Expected.lateRecord(name, segment.entered.key(), segment.entered.value());
    if (segment.refusers.add(name)) {
      segment.effects.add(() -> run.expected.late.add(late));
    }
  }

  /** Ends the segment with an item, which then begins one of this name. */
  public void handOver(String next, Item item, Runnable work) {
    String partition = run.segment().partition;
    run.segment()
        .handOvers
        .add(
            () -> {
              run.fireOverdueAfter(node);
              run.attempt(next, partition, item, work);
            });
  }

  /** Runs work for a key, as a segment of its own, once the watermark has passed a time. */
  public void onceTimePasses(long time, String key, Runnable work) {
    addAlarm(time, false, key, work);
  }

  /** Likewise, but before the next record: the watermark is at this time already. */
  public void atOnce(long watermark, String key, Runnable work) {
    addAlarm(watermark - 1, true, key, work);
  }

  private void addAlarm(long time, boolean atOnce, String key, Runnable work) {
    String partition = run.segment().partition;
    run.segment()
        .effects
        .add(() -> run.addAlarm(node, time, partition, atOnce, firing(key, partition, work)));
  }

  /** Likewise, when the wall clock moves, which it does once, after all input. */
  public void onceClockMoves(String key, Runnable work) {
    Runnable firing = firing(key, run.segment().partition, work);
    run.segment().effects.add(() -> run.addClockAlarm(firing));
  }

  public void needClockUnmoved() {
    Unfit.unless(!run.ending(), "its records before the wall clock moves");
  }

  private Runnable firing(String key, String partition, Runnable work) {
    return () -> run.attempt("firing " + name, partition, Item.fired(name, key, null, 0), work);
  }

  /** Notes that the order of the records with this subject matters. */
  public void needOrder(Object subject, Item item) {
    noteStrand(subject, item);
    Unfit.unless(inOrder(subject), "a promised order");
  }

  /** Returns a strand that no other record has. */
  public String newStrand() {
    return name + "#" + strandsMade++;
  }

  public void noteStrand(Object subject, Item item) {
    strands.computeIfAbsent(subject, unused -> new HashSet<>()).add(item.strand());
  }

  public boolean inOrder(Object subject) {
    return strands.getOrDefault(subject, Set.of()).size() <= 1;
  }

  @SuppressWarnings("unchecked") // Each step knows what it has put in a cell.
  public <T> T get(Object cell, T otherwise) {
    return (T) cells.getOrDefault(cell, otherwise);
  }

  /** Null clears the cell. */
  public void set(Object cell, Object value) {
    Object before = cells.get(cell);
    run.segment().undo.addFirst(() -> cells.compute(cell, (same, now) -> before));
    cells.compute(cell, (same, now) -> value);
  }

  /** Clears a cell even if the segment then fails, and returns whether it was set. */
  public boolean take(Object cell) {
    return cells.remove(cell) != null;
  }

  public <T> List<T> list(Object cell) {
    return get(cell, List.of());
  }

  /** Adds to the list in a cell, and returns the longer list. */
  public <T> List<T> append(Object cell, T element) {
    List<T> longer = new ArrayList<>(this.<T>list(cell));
    longer.add(element);
    set(cell, longer);
    return longer;
  }
}
