package dev.semel.internal.restore;

import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.loop.RetryPolicy;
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
 * An instance's standby thread: looks after the stores on its {@link StoreRegistry}. It keeps those
 * that are wanted level with their changelogs, and closes the others after a while.
 */
public final class StandbyLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(StandbyLoop.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final long ROUND_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Outlasts the two rounds of a hand-over, after which the store may be wanted again. */
  private static final int ROUNDS_BEFORE_CLOSE = 10;

  /** A standby is a luxury, so its troubles stop nothing. This is how long it is left alone. */
  private static final long REST_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final RetryPolicy retries =
      RetryPolicy.ofOptional(this, e -> LOG.warn("{} The standbys try again.", e.getMessage()));

  private final RestoreContext context;
  private final StoreRegistry stores;
  private final ChangelogReader reader;
  private final StandbyForecast forecast;
  private final StateCleaner cleaner;

  /** By changelog. */
  private final Map<TopicPartition, Standby> standbys = new LinkedHashMap<>();

  private final Map<StoreRegistry.Entry, Integer> roundsUnwanted = new HashMap<>();

  /** When each task whose store has failed is tried again. */
  private final Map<TaskId, Long> restingUntilNanos = new HashMap<>();

  private long nextRoundNanos;
  private boolean changed;

  public StandbyLoop(RestoreContext context, StandbyForecast forecast) {
    this.context = context;
    this.stores = context.stores();
    this.reader = context.clients().standbyReader();
    this.forecast = forecast;
    this.cleaner = new StateCleaner(context);
    this.nextRoundNanos = context.scheduler().nanos() + ROUND_NANOS;
    stores.onChange(() -> post(() -> changed = true));
  }

  @Override
  public long work() {
    long untilCleaning = cleaner.deleteOld();
    boolean roundDue = context.scheduler().nanos() - nextRoundNanos >= 0;
    if (roundDue) {
      tend();
      retries.attempt(forecast::update);
    }
    if (roundDue || changed) {
      changed = false;
      retries.attempt(this::adopt);
    }
    boolean answered =
        retries.attempt(() -> beginLaps(standby -> roundDue ? !standby.inLap() : standby.eager()));
    if (roundDue) {
      // Counted from the end, or a slow cluster would leave no turn for reading.
      nextRoundNanos = context.scheduler().nanos() + ROUND_NANOS;
    }
    if (standbys.values().stream().anyMatch(Standby::begun)) {
      answered &= retries.attempt(() -> reader.poll(POLL).forEach(this::accept));
      if (answered) {
        return 0;
      }
    }
    return stores.entries().isEmpty() && wanted().isEmpty() && !forecast.applies()
        ? untilCleaning
        : Math.max(0, nextRoundNanos - context.scheduler().nanos());
  }

  private Set<TaskId> wanted() {
    Set<TaskId> wanted = stores.wished();
    wanted.addAll(forecast.tasks());
    return wanted;
  }

  private void tend() {
    Set<TaskId> wanted = wanted();
    Collection<StoreRegistry.Entry> entries = stores.entries();
    roundsUnwanted.keySet().retainAll(entries);
    for (StoreRegistry.Entry entry : entries) {
      if (wanted.contains(entry.task)) {
        roundsUnwanted.remove(entry);
      } else if (roundsUnwanted.merge(entry, 1, Integer::sum) > ROUNDS_BEFORE_CLOSE) {
        discard(entry);
      }
      use(entry, entry.store::tick);
    }
    standbys.values().forEach(standby -> use(standby.entry, standby::review));
  }

  /** Starts and stops standbys, so that there is one for each wanted task that no tenure has. */
  private void adopt() {
    long now = context.scheduler().nanos();
    restingUntilNanos.values().removeIf(until -> now - until >= 0);
    Set<TaskId> wanted = wanted();
    wanted.removeAll(restingUntilNanos.keySet());
    stopWhere(standby -> standby.entry.taken() || !wanted.contains(standby.entry.task));
    for (TaskId task : wanted) {
      TopicPartition changelog = context.deployment().changelogOf(task);
      try {
        StoreRegistry.Entry entry = standbys.containsKey(changelog) ? null : stores.open(task);
        if (entry != null) {
          standbys.put(changelog, new Standby(entry, reader, context));
        }
      } catch (StoreFault e) {
        giveUp(task, e);
      }
    }
  }

  private void stopWhere(Predicate<Standby> test) {
    for (TopicPartition changelog : changelogsWhere(test)) {
      Objects.requireNonNull(standbys.remove(changelog)).stop();
      reader.stop(changelog);
    }
  }

  private void beginLaps(Predicate<Standby> test) {
    stopWhere(standby -> standby.entry.taken());
    List<TopicPartition> changelogs = changelogsWhere(test);
    if (changelogs.isEmpty()) {
      return;
    }
    long askedMillis = context.scheduler().millis();
    changelogs.forEach(changelog -> Objects.requireNonNull(standbys.get(changelog)).asked());
    // Not the high watermarks: a dead owner's open transaction would make its standbys look cold.
    Map<TopicPartition, Long> ends = context.clients().cluster().stableEndOffsets(changelogs);
    for (TopicPartition changelog : changelogs) {
      Standby standby = Objects.requireNonNull(standbys.get(changelog));
      Long end = ends.get(changelog);
      if (end != null) {
        use(standby.entry, () -> standby.beginLap(new Restore.End(end, askedMillis)));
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
      use(standby.entry, () -> standby.accept(batch));
    }
  }

  private void use(StoreRegistry.Entry entry, Runnable use) {
    try {
      entry.ifHere(use);
    } catch (StoreFault e) {
      discard(entry);
      giveUp(entry.task, e);
    }
  }

  private void discard(StoreRegistry.Entry entry) {
    try {
      stores.close(entry);
    } catch (StoreFault e) {
      LOG.warn("{}", e.getMessage());
    }
  }

  /** Deletes the store, since the tasks that run here may need the room. */
  private void giveUp(TaskId task, StoreFault fault) {
    LOG.warn("The standby of the task {} is dropped for now. {}", task, fault.getMessage());
    restingUntilNanos.put(task, context.scheduler().nanos() + REST_NANOS);
    cleaner.delete(task);
    context.noteFailed(task);
  }

  @Override
  public void close() {
    standbys.values().forEach(Standby::stop);
    reader.close();
  }
}
