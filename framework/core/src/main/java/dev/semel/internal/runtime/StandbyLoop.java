package dev.semel.internal.runtime;

import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.store.StoreFault;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An instance's standby thread: looks after the stores on its {@link Shelf}. It keeps those that
 * are wanted level with their changelogs, and closes the others after a while.
 */
final class StandbyLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(StandbyLoop.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final long ROUND_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Outlasts the two rounds of a hand-over, after which the store may be wanted again. */
  private static final int ROUNDS_BEFORE_CLOSE = 10;

  /** A standby is a luxury, so its troubles stop nothing. This is how long it is left alone. */
  private static final long REST_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Environment environment;
  private final Shelf shelf;
  private final ChangelogReader reader;
  private final StandbyForecast forecast;
  private final Leftovers leftovers;

  /** By changelog. */
  private final Map<TopicPartition, Standby> standbys = new LinkedHashMap<>();

  private final Map<Shelf.Item, Integer> roundsUnwanted = new HashMap<>();

  /** When each task whose store has failed is tried again. */
  private final Map<TaskId, Long> restingUntilNanos = new HashMap<>();

  private long nextRoundNanos;
  private boolean changed;

  StandbyLoop(Environment environment) {
    this.environment = environment;
    this.shelf = environment.shelf();
    this.reader = environment.clients().standbyReader();
    this.forecast = new StandbyForecast(environment);
    this.leftovers = new Leftovers(environment);
    this.nextRoundNanos = environment.scheduler().nanos() + ROUND_NANOS;
    shelf.onChange(() -> post(() -> changed = true));
  }

  @Override
  long work() {
    boolean roundDue = environment.scheduler().nanos() - nextRoundNanos >= 0;
    if (roundDue) {
      tend();
      askKafka(forecast::update);
    }
    if (roundDue || changed) {
      changed = false;
      askKafka(this::adopt);
    }
    boolean answered =
        askKafka(() -> beginLaps(standby -> roundDue ? !standby.inLap() : standby.eager()));
    if (roundDue) {
      // Counted from the end, or a slow cluster would leave no turn for reading.
      nextRoundNanos = environment.scheduler().nanos() + ROUND_NANOS;
    }
    if (standbys.values().stream().anyMatch(Standby::begun)) {
      answered &= askKafka(() -> reader.poll(POLL).forEach(this::accept));
      if (answered) {
        return 0;
      }
    }
    return shelf.items().isEmpty() && wanted().isEmpty() && !forecast.applies()
        ? UNTIL_MAIL
        : Math.max(0, nextRoundNanos - environment.scheduler().nanos());
  }

  private boolean askKafka(Runnable call) {
    try {
      call.run();
      return true;
    } catch (KafkaFault e) {
      if (ending()) {
        throw e;
      }
      LOG.warn("{} The standbys try again.", e.getMessage());
      return false;
    }
  }

  private Set<TaskId> wanted() {
    Set<TaskId> wanted = shelf.wished();
    wanted.addAll(forecast.tasks());
    return wanted;
  }

  private void tend() {
    Set<TaskId> wanted = wanted();
    Collection<Shelf.Item> items = shelf.items();
    roundsUnwanted.keySet().retainAll(items);
    for (Shelf.Item item : items) {
      if (wanted.contains(item.task)) {
        roundsUnwanted.remove(item);
      } else if (roundsUnwanted.merge(item, 1, Integer::sum) > ROUNDS_BEFORE_CLOSE) {
        discard(item);
      }
      use(item, item.store::tick);
    }
    standbys.values().forEach(standby -> use(standby.item, standby::review));
    leftovers.deleteIfOld();
  }

  /** Starts and stops standbys, so that there is one for each wanted task that no tenure has. */
  private void adopt() {
    long now = environment.scheduler().nanos();
    restingUntilNanos.values().removeIf(until -> now - until >= 0);
    Set<TaskId> wanted = wanted();
    wanted.removeAll(restingUntilNanos.keySet());
    stopWhere(standby -> standby.item.taken() || !wanted.contains(standby.item.task));
    for (TaskId task : wanted) {
      TopicPartition changelog = environment.plan().changelogOf(task);
      try {
        Shelf.Item item = standbys.containsKey(changelog) ? null : shelf.open(task);
        if (item != null) {
          standbys.put(changelog, new Standby(item, reader, environment));
        }
      } catch (StoreFault e) {
        giveUp(task, e);
      }
    }
  }

  private void stopWhere(Predicate<Standby> test) {
    for (TopicPartition changelog : changelogsWhere(test)) {
      standbys.remove(changelog);
      reader.stop(changelog);
    }
  }

  private void beginLaps(Predicate<Standby> test) {
    stopWhere(standby -> standby.item.taken());
    List<TopicPartition> changelogs = changelogsWhere(test);
    if (changelogs.isEmpty()) {
      return;
    }
    long askedMillis = environment.scheduler().millis();
    changelogs.forEach(changelog -> Objects.requireNonNull(standbys.get(changelog)).asked());
    // Not the high watermarks: a dead owner's open transaction would make its standbys look cold.
    Map<TopicPartition, Long> ends = environment.clients().cluster().stableEndOffsets(changelogs);
    for (TopicPartition changelog : changelogs) {
      Standby standby = Objects.requireNonNull(standbys.get(changelog));
      Long end = ends.get(changelog);
      if (end != null) {
        use(standby.item, () -> standby.beginLap(new Restore.End(end, askedMillis)));
      }
    }
  }

  private List<TopicPartition> changelogsWhere(Predicate<Standby> test) {
    return standbys.entrySet().stream()
        .filter(entry -> test.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private void accept(InputBatch batch) {
    Standby standby = standbys.get(batch.partition());
    if (standby != null) {
      use(standby.item, () -> standby.accept(batch));
    }
  }

  private void use(Shelf.Item item, Runnable use) {
    try {
      item.ifHere(use);
    } catch (StoreFault e) {
      discard(item);
      giveUp(item.task, e);
    }
  }

  private void discard(Shelf.Item item) {
    try {
      shelf.close(item);
    } catch (StoreFault e) {
      LOG.warn("{}", e.getMessage());
    }
  }

  /** Deletes the store, since the tasks that run here may need the room. */
  private void giveUp(TaskId task, StoreFault fault) {
    LOG.warn("The standby of the task {} is dropped for now. {}", task, fault.getMessage());
    restingUntilNanos.put(task, environment.scheduler().nanos() + REST_NANOS);
    leftovers.delete(task);
  }

  @Override
  public void close() {
    reader.close();
  }
}
