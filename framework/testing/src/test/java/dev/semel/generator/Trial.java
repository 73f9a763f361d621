package dev.semel.generator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.generator.steps.ReadStep;
import dev.semel.generator.steps.ReminderStep;
import dev.semel.testing.Insider;
import dev.semel.testing.Simulation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Runs one case in the simulator, and compares what it commits with what the interpreter says. */
final class Trial {
  private final Case of;
  private final Expected expected;
  private final Simulation simulation;
  private final List<Node> sinks;

  /** What is done to the running pipeline, at even distances in its input. */
  private final List<Consumer<Simulation>> interludes;

  private Trial(Case of, List<Consumer<Simulation>> interludes) {
    this.of = of;
    this.interludes = interludes;
    this.expected = Interpreter.run(of);
    this.simulation =
        of.faults().isEmpty()
            ? Simulation.withoutFaults()
            : Simulation.withFaults(of.faults().getAsLong());
    this.sinks = of.nodes().stream().filter(node -> node.step() instanceof Sink).toList();
  }

  /** Throws {@link Unfit} if the case has no one right result. */
  static Optional<Finding> run(Case of) {
    return run(of, List.of());
  }

  static Optional<Finding> run(Case of, List<Consumer<Simulation>> interludes) {
    Trial trial = new Trial(of, interludes);
    try {
      return trial.run();
    } catch (RuntimeException | AssertionError e) {
      return Optional.of(new Finding(of, Finding.Kind.STOPPED, describe(e), 0));
    }
  }

  private static String describe(Throwable failure) {
    return failure.getCause() != null
        ? failure + "\nCaused by " + describe(failure.getCause())
        : Arrays.stream(failure.getStackTrace())
            .limit(8)
            .map(frame -> "\n  at " + frame)
            .collect(Collectors.joining("", failure.toString(), ""));
  }

  private Optional<Finding> run() {
    simulation.partitions(of.partitions()).start(Wiring.pipelineOf(of));
    feed();
    Optional<Finding> overdue = overdue();
    simulation.endInput();
    return output()
        .or(() -> compare(Finding.Kind.LATE_RECORDS, expected.late, lateRecords()))
        .or(() -> compare(Finding.Kind.DEAD_LETTERS, expected.dead, deadLetters()))
        .or(() -> overdue);
  }

  private void feed() {
    of.nodes().forEach(node -> node.step().prepare(node.name(), simulation));
    int done = 0;
    for (int next = 0; next < of.input().size(); next++) {
      Sent sent = of.input().get(next);
      while (done < interludes.size()
          && next >= (done + 1) * of.input().size() / (interludes.size() + 1)) {
        interludes.get(done++).accept(simulation);
      }
      simulation.send(
          Values.topic(sent.topic()),
          new ProducerRecord<>(
              sent.topic(), null, Values.EPOCH + sent.time(), sent.key(), sent.value()));
      if (sent.pause()) {
        Insider.simulator(simulation).settle();
      }
    }
    if (sinks.stream().anyMatch(node -> node.step() instanceof ReminderStep)) {
      simulation.advance(ReminderStep.DELAY.multipliedBy(2));
    }
  }

  private Optional<Finding> overdue() {
    for (Node sink : sinks) {
      List<String> missing = new ArrayList<>();
      expected
          .due
          .getOrDefault(sink.name(), List.of())
          .forEach(item -> missing.add(item.key() + "=" + item.value()));
      simulation
          .records(Values.topic(sink.name()))
          .forEach(record -> missing.remove(record.key() + "=" + record.value()));
      if (!missing.isEmpty() && !((Sink) sink.step()).thins()) {
        return finding(Finding.Kind.OVERDUE, sink.name() + " lacks " + missing);
      }
    }
    return Optional.empty();
  }

  private Optional<Finding> output() {
    for (Node sink : sinks) {
      List<Item> wanted = expected.output.getOrDefault(sink.name(), List.of());
      var written = simulation.records(Values.topic(sink.name()));
      Set<String> keys = new TreeSet<>();
      wanted.forEach(item -> keys.add(item.key()));
      written.forEach(record -> keys.add(record.key()));
      for (String key : keys) {
        List<Item> items = wanted.stream().filter(item -> item.key().equals(key)).toList();
        List<String> found =
            written.stream()
                .filter(record -> record.key().equals(key))
                .map(ConsumerRecord::value)
                .toList();
        if (!((Sink) sink.step()).matches(items, found)) {
          return finding(
              Finding.Kind.OUTPUT,
              "the key " + key + " of " + sink.name() + sideBySide(Sink.values(items), found));
        }
      }
    }
    return Optional.empty();
  }

  private List<String> lateRecords() {
    if (of.nodes().stream()
        .noneMatch(node -> node.step() instanceof ReadStep read && read.timed())) {
      return List.of();
    }
    return simulation.records(Values.topic("job-late")).stream()
        .map(
            record -> {
              // The header has the step's kind, and then its name.
              String step = header(record, "semel.step");
              return Expected.lateRecord(
                  step.substring(step.lastIndexOf(' ') + 1), record.key(), record.value());
            })
        .toList();
  }

  private List<String> deadLetters() {
    List<String> letters = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> letter : simulation.deadLetters()) {
      // No value has a character that JSON escapes.
      String value =
          letter.value() == null ? null : new String(letter.value(), UTF_8).replace("\"", "");
      // After a colon, it says which of a step's agendas has fired.
      String segment = header(letter, "semel.segment").replaceFirst(":.*", "");
      letters.add(Expected.deadLetter(segment, new String(letter.key(), UTF_8), value));
    }
    return letters;
  }

  private static String header(ConsumerRecord<?, ?> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }

  private Optional<Finding> compare(Finding.Kind kind, List<String> wanted, List<String> found) {
    List<String> one = wanted.stream().sorted().toList();
    List<String> other = found.stream().sorted().toList();
    return one.equals(other) ? Optional.empty() : finding(kind, sideBySide(one, other));
  }

  private static String sideBySide(List<String> wanted, List<String> found) {
    return "\n  expected " + wanted + "\n  found    " + found;
  }

  private Optional<Finding> finding(Finding.Kind kind, String detail) {
    return Optional.of(new Finding(of, kind, detail, Insider.simulator(simulation).faults()));
  }
}
