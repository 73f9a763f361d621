package dev.semel.internal.outbox;

import dev.semel.SemelException;
import dev.semel.internal.plan.Outbox;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.sink.Database;
import dev.semel.internal.sink.Findings;
import dev.semel.internal.sink.SinkFault;
import dev.semel.internal.sink.SinkSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An instance's way to the databases of its sinks: the real ones, or the simulator's model.
 * Thread-safe.
 */
public final class Databases {
  private static final Logger LOG = LoggerFactory.getLogger(Databases.class);

  public static final Databases REAL = new Databases(sink -> sink.database().get());

  private final Function<SinkSpec, Database> opener;

  public Databases(Function<SinkSpec, Database> opener) {
    this.opener = opener;
  }

  public Database of(Outbox outbox) {
    return opener.apply(outbox.sink());
  }

  /** Compares a sink's table with its rows, or throws a {@link SinkFault}. */
  public Findings check(Plan plan, Outbox outbox) {
    try (Database database = of(outbox)) {
      return database.check(
          outbox.sink().layout(), plan.policies().mayDeadLetter(outbox.sender().id()));
    }
  }

  /**
   * Refuses a plan whose sinks could not write. A database that is away is checked once it is back.
   */
  public void checkAtStart(Plan plan, Guarantee guarantee) {
    if (guarantee != Guarantee.EXACTLY_ONCE && !plan.outboxes().isEmpty()) {
      LOG.warn(
          "Without processing.guarantee=exactly_once, a sink may get a row twice, and an append then writes both.");
    }
    List<String> refusals = new ArrayList<>();
    for (Outbox outbox : plan.outboxes()) {
      String subject = "The sink '" + outbox.name() + "' cannot write. ";
      try {
        Findings findings = check(plan, outbox);
        findings.notes().forEach(note -> LOG.info("The sink '{}': {}", outbox.name(), note));
        if (!findings.problems().isEmpty()) {
          refusals.add(subject + findings.refusal());
        }
      } catch (SinkFault fault) {
        if (fault.kind() == SinkFault.Kind.FATAL || fault.kind() == SinkFault.Kind.NO_ACCESS) {
          refusals.add(subject + fault.getMessage());
        } else {
          LOG.warn(
              "The sink '{}' starts without its database, and its rows wait in the outbox. {}",
              outbox.name(),
              fault.getMessage());
        }
      }
    }
    if (!refusals.isEmpty()) {
      throw new SemelException(String.join(" ", refusals));
    }
  }
}
