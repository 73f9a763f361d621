package dev.semel.internal.runtime;

import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.RangeForecast;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.store.StoreFault;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An instance's standby thread: looks after the stores on its {@link Shelf}. It keeps those that
 * are wanted level with their changelogs, and closes the others after a while.
 */
public final class StandbyLoop extends Loop {
  private static final Logger LOG = LoggerFactory.getLogger(StandbyLoop.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final long ROUND_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Outlasts the two rounds of a hand-over, after which the store may be wanted again. */
  private static final int ROUNDS_BEFORE_CLOSE = 10;

  private final Environment environment;
  private final Shelf shelf;
  private final ChangelogReader reader;

  /** By changelog. */
  private final Map<TopicPartition, Standby> standbys = new LinkedHashMap<>();

  private final Map<Shelf.Item, Integer> roundsUnwanted = new HashMap<>();
  private Set<TaskId> forecast = Set.of();
  private long nextRoundNanos;
  private boolean changed;

  public StandbyLoop(Environment environment) {
    this.environment = environment;
    this.shelf = environment.shelf();
    this.reader = environment.clients().standbyReader();
    this.nextRoundNanos = environment.scheduler().nanos() + ROUND_NANOS;
    shelf.onChange(() -> post(() -> changed = true));
  }

  @Override
  long work() {
    long now = environment.scheduler().nanos();
    boolean roundDue = now - nextRoundNanos >= 0;
    try {
      if (roundDue) {
        nextRoundNanos = now + ROUND_NANOS;
        tend();
        updateForecast();
      }
      if (roundDue || changed) {
        changed = false;
        adopt();
      }
      stopWhere(standby -> standby.item.taken());
      beginLaps(standby -> roundDue ? !standby.inLap() : standby.eager());
      if (!standbys.isEmpty()) {
        reader.poll(POLL).forEach(this::accept);
        return 0;
      }
    } catch (KafkaFault e) {
      if (!e.worthRetrying() || ending()) {
        throw e;
      }
      LOG.warn("{} The standbys wait for the cluster.", e.getMessage());
      return POLL.toNanos();
    }
    return shelf.items().isEmpty() && wanted().isEmpty() && !forecasts()
        ? UNTIL_MAIL
        : nextRoundNanos - now;
  }

  private Set<TaskId> wanted() {
    Set<TaskId> wanted = shelf.wished();
    wanted.addAll(forecast);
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
        shelf.close(item);
      }
      use(item, item.store::tick);
    }
    standbys.values().forEach(standby -> use(standby.item, standby::review));
  }

  private boolean forecasts() {
    return !environment.clientSettings().classicProtocol()
        && environment.settings().standbyReplicas() > 0;
  }

  private void updateForecast() {
    if (!forecasts()) {
      return;
    }
    Settings settings = environment.settings();
    Collection<String> members = environment.clients().cluster().members().values();
    Set<TaskId> tasks = new TreeSet<>();
    for (Stage stage : environment.plan().stages()) {
      for (int i = 0; stage.stateful() && i < settings.workers(); i++) {
        Identity worker = environment.identity(i);
        RangeForecast.of(
                worker.groupInstanceId(),
                members,
                settings.workers(),
                settings.standbyReplicas(),
                environment.deployment().tasks(stage.name()))
            .stream()
            .forEach(partition -> tasks.add(new TaskId(stage.name(), partition)));
      }
    }
    forecast = tasks;
  }

  /** Starts and stops standbys, so that there is one for each wanted task that no tenure has. */
  private void adopt() {
    Set<TaskId> wanted = wanted();
    stopWhere(standby -> standby.item.taken() || !wanted.contains(standby.item.task));
    for (TaskId task : wanted) {
      TopicPartition changelog = environment.plan().changelogOf(task);
      Shelf.Item item = standbys.containsKey(changelog) ? null : shelf.open(task);
      if (item != null) {
        standbys.put(changelog, new Standby(item, reader, environment));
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
    List<TopicPartition> changelogs = changelogsWhere(test);
    if (changelogs.isEmpty()) {
      return;
    }
    long askedMillis = environment.scheduler().millis();
    // Not the high watermarks: a dead owner's open transaction would make its standbys look cold.
    Map<TopicPartition, Long> ends = environment.clients().cluster().stableEndOffsets(changelogs);
    for (TopicPartition changelog : changelogs) {
      Standby standby = Objects.requireNonNull(standbys.get(changelog));
      var end = new Restore.End(Objects.requireNonNull(ends.get(changelog)), askedMillis);
      use(standby.item, () -> standby.beginLap(end));
    }
    stopWhere(standby -> standby.item.taken()); // The reader may not have started these.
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

  /**
   * A damaged store is closed, which deletes it. If it is wanted, the next round builds it anew.
   */
  private void use(Shelf.Item item, Runnable use) {
    try {
      item.ifHere(use);
    } catch (StoreFault e) {
      if (!e.corrupt()) {
        throw e;
      }
      LOG.warn("{}", e.getMessage());
      shelf.close(item);
    }
  }

  @Override
  public void close() {
    reader.close();
  }
}
