package dev.semel.internal.query;

import static java.util.Objects.requireNonNull;

import dev.semel.StateUnavailableException;
import dev.semel.internal.admin.Cached;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.Health;
import dev.semel.internal.admin.Peers;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.key.KeyLedger;
import dev.semel.internal.loop.ContextLoader;
import dev.semel.internal.metrics.TaskReport;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.store.Store;
import dev.semel.internal.store.StoreFault;
import dev.semel.internal.worker.InstanceContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds a task's committed entries: in its store if it runs here, from its owner if that answers,
 * and otherwise, slowly, in its changelog. Thread-safe.
 */
public final class Entries implements StateSource {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final InstanceContext context;
  private final Connection connection;
  private final Peers peers;
  private final Health health;
  private final Cached<Map<TopicPartition, String>> owners;

  /** The instance's, since a query makes a consumer on its caller's thread. */
  private final ContextLoader loader = ContextLoader.current();

  public Entries(InstanceContext context, Connection connection, Peers peers, Health health) {
    this.health = health;
    this.context = context;
    this.connection = connection;
    this.peers = peers;
    this.owners = new Cached<>(Duration.ofSeconds(1), this::askOwners);
  }

  private Map<TopicPartition, String> askOwners() {
    Map<TopicPartition, String> found = new HashMap<>();
    connection
        .cluster()
        .assignments()
        .forEach(
            (owner, own) ->
                own.forEach(
                    partition -> found.put(partition, Identity.instanceOf(owner.worker()))));
    context.deployment().registry().refresh();
    return found;
  }

  @Override
  public Plan plan() {
    return context.plan();
  }

  @Override
  public int idOf(String state) {
    return requireNonNull(context.deployment().stateIds().get(state));
  }

  @Override
  public int tasks(String stage) {
    return context.deployment().tasks(stage);
  }

  @Override
  public Optional<KeyLedger> ledgerOf(String state) {
    return context.deployment().keyLedgers().stream()
        .filter(ledger -> ledger.space().states().contains(state))
        .findFirst();
  }

  @Override
  public Changes read(Span span, long deadlineNanos) {
    checkInTouch(span);
    if (context.metrics().tasks().containsKey(span.task())) {
      return readHere(span);
    }
    if (System.nanoTime() - deadlineNanos > 0) {
      throw unavailable(span, "was not reached in time");
    }
    String owner =
        owners
            .get(PATIENCE)
            .map(all -> all.get(context.plan().inputsOf(span.task()).get(0)))
            .orElse(null);
    if (owner == null || owner.equals(context.instanceId())) {
      throw unavailable(span, "has no owner at the moment");
    }
    Peers.Reply reply = peers.ask(owner, "/peer/entries?" + span.toQuery()).orElse(null);
    if (reply != null && reply.status() == 503) {
      throw unavailable(span, "is restoring or moving, or its owner is cut off from Kafka");
    }
    return reply != null && reply.status() == 200
        ? Span.unpack(reply.body())
        : loader.call(() -> readChangelog(span, deadlineNanos));
  }

  /** Throws unless the task runs here from before the read until after it. */
  @SuppressWarnings("ReferenceEquality")
  public Changes readHere(Span span) {
    Store store = storeOf(span.task());
    try {
      if (store != null) {
        Changes found =
            span.toExclusive() != null
                ? store.peek(span.from(), span.end(), span.limit(), Span.MAX_BYTES)
                : one(span.from(), store);
        checkInTouch(span);
        if (storeOf(span.task()) == store) {
          return found;
        }
      }
    } catch (StoreFault e) {
      // Its owner meets the fault too, and deals with it.
    }
    throw unavailable(span, "is restoring or moving");
  }

  private void checkInTouch(Span span) {
    if (!health.inTouch()) {
      throw unavailable(span, "may have moved, since this instance has no answer from Kafka");
    }
  }

  private static Changes one(byte[] key, Store store) {
    Changes found = new Changes(1);
    byte[] value = store.get(key);
    if (value != null) {
      found.add(key, value);
    }
    return found;
  }

  private @Nullable Store storeOf(TaskId task) {
    TaskReport report = context.metrics().tasks().get(task);
    return report == null ? null : report.store();
  }

  private Changes readChangelog(Span span, long deadlineNanos) {
    List<TopicPartition> changelog = List.of(context.deployment().changelogOf(span.task()));
    ChangelogPage page = new ChangelogPage(span);
    try {
      Map<TopicPartition, Long> ends = connection.cluster().stableEndOffsets(changelog);
      if (ends.isEmpty()) {
        throw unavailable(span, "has a changelog whose broker does not answer");
      }
      Map<TopicPartition, Long> starts = connection.cluster().startOffsets(changelog);
      do {
        connection.read(
            starts,
            ends,
            PATIENCE,
            batch -> {
              if (System.nanoTime() - deadlineNanos > 0) {
                throw unavailable(
                    span,
                    "runs in an instance that does not answer on http.listen, and its changelog takes too long to read");
              }
              page.add(batch);
            });
      } while (page.endPass());
    } catch (KafkaFault e) {
      throw new StateUnavailableException(String.valueOf(e.getMessage()));
    }
    return page.found();
  }

  private static StateUnavailableException unavailable(Span span, String why) {
    return new StateUnavailableException("The task " + span.task() + " " + why + ".");
  }
}
