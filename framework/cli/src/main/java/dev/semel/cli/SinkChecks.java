package dev.semel.cli;

import dev.semel.SemelException;
import dev.semel.cli.text.Printable;
import dev.semel.internal.outbox.Databases;
import dev.semel.internal.plan.Outbox;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.sink.Findings;
import dev.semel.internal.sink.SinkFault;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What the databases say of a plan's sinks. Making one asks them. */
final class SinkChecks {
  final List<String> lines = new ArrayList<>();
  private final List<String> unfit = new ArrayList<>();

  SinkChecks(Plan plan) {
    for (Outbox outbox : plan.outboxes()) {
      lines.addAll(List.of("", "Sink " + outbox.name()));
      Findings findings = check(plan, outbox);
      Stream.of(
              findings.problems().isEmpty()
                  ? List.of("Its table can take its rows.")
                  : findings.problems(),
              findings.notes(),
              findings.statements())
          .flatMap(List::stream)
          .forEach(line -> lines.add("  " + Printable.line(line)));
      if (!findings.problems().isEmpty()) {
        unfit.add("The sink '%s' cannot write. %s".formatted(outbox.name(), findings.refusal()));
      }
    }
  }

  private static Findings check(Plan plan, Outbox outbox) {
    try {
      return Databases.REAL.check(plan, outbox);
    } catch (SinkFault fault) {
      return new Findings(
          List.of("Its table could not be checked: " + fault.getMessage()), List.of(), List.of());
    }
  }

  void refuseIfUnfit() {
    if (!unfit.isEmpty()) {
      throw new SemelException(String.join(" ", unfit));
    }
  }
}
