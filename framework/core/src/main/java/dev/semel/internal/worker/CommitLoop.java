package dev.semel.internal.worker;

import dev.semel.internal.commit.CommitMachine;
import dev.semel.internal.commit.Effect;
import dev.semel.internal.commit.Event;
import dev.semel.internal.commit.Membership;
import dev.semel.internal.commit.Pace;
import dev.semel.internal.commit.Part;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.key.KeyLedger;
import dev.semel.internal.loop.Loop;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.ProducerNeeds;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.settings.Guarantee;
import dev.semel.internal.store.Store;
import dev.semel.internal.store.StoreFault;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The commit thread: owns the producer, and does what the {@link CommitMachine} says, one effect a
 * step. It decides nothing itself. Other loops reach it only through {@link CommitMail}.
 */
final class CommitLoop extends Loop implements CommitMail {
  private static final Logger LOG = LoggerFactory.getLogger(CommitLoop.class);

  private static final long TICK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final WorkerContext worker;
  private final InstanceContext context;
  private final Writer writer;
  private final CommitMachine machine;
  private final CommitTuner tuner;
  private final Deque<Effect> effects = new ArrayDeque<>();
  private final Map<Tenure, StoreFeed> feeds = new LinkedHashMap<>();
  private boolean keepingUp = true;
  private boolean waiting;
  private long waitUntilNanos;
  private long lastTickNanos;

  CommitLoop(WorkerContext worker, InstanceContext context, Writer writer) {
    this.worker = worker;
    this.context = context;
    this.writer = writer;
    this.machine = new CommitMachine(context.settings().guarantee());
    this.lastTickNanos = context.scheduler().nanos();
    this.tuner = new CommitTuner(worker, context.clientSettings(), lastTickNanos);
    effects.addAll(machine.start());
  }

  @Override
  public void adopt(Tenure tenure, Store store) {
    post(
        () ->
            feeds.put(
                tenure,
                new StoreFeed(
                    store,
                    context.deployment().changelogOf(tenure.task()),
                    context.deployment().changelog(tenure.task().stage()).rules(),
                    context.deployment())));
  }

  @Override
  public void membershipChanged(Membership membership) {
    post(() -> tell(new Event.MembershipChanged(membership)));
  }

  @Override
  public void commit(long epoch, List<Part> parts, Pace.Size size, boolean inputDrained) {
    post(
        () -> {
          keepingUp = inputDrained;
          tuner.sealed(
              epoch,
              parts,
              size,
              parts.stream().map(this::needsOf).reduce(ProducerNeeds.NONE, ProducerNeeds::and),
              context.scheduler().nanos());
          dropTooLarge();
          tell(new Event.Sealed(epoch, parts));
        });
  }

  private ProducerNeeds needsOf(Part part) {
    StoreFeed feed = feeds.get(part.tenure());
    ProducerNeeds outputs = part.outputs().needs();
    return feed == null ? outputs : outputs.and(feed.needsOf(part.changes()));
  }

  @Override
  public void release(Tenure tenure) {
    post(() -> tell(new Event.Release(tenure)));
  }

  @Override
  public void offsetsCommitted(@Nullable KafkaFault failure) {
    post(() -> tell(failure == null ? new Event.Done() : failed(failure)));
  }

  @Override
  public long work() {
    long now = context.scheduler().nanos();
    if (now - lastTickNanos >= TICK_NANOS) {
      lastTickNanos = now;
      feeds.forEach((tenure, feed) -> useStore(tenure, feed::tick));
    }
    Effect effect = effects.pollFirst();
    if (effect instanceof Effect.Call call) {
      call(call);
      return 0;
    }
    if (effect != null) {
      act(effect);
      return 0;
    }
    if (waiting && now - waitUntilNanos >= 0) {
      waiting = false;
      tell(new Event.WaitOver());
      return 0;
    }
    if (keepingUp && !waiting && tidyAStore()) {
      return 0;
    }
    return waiting ? waitUntilNanos - now : lastTickNanos + TICK_NANOS - now;
  }

  private boolean tidyAStore() {
    for (Map.Entry<Tenure, StoreFeed> feed : feeds.entrySet()) {
      try {
        if (feed.getValue().tidy()) {
          return true;
        }
      } catch (StoreFault e) {
        worker.onStoreFault(feed.getKey(), e);
      }
    }
    return false;
  }

  private void tell(Event event) {
    effects.addAll(machine.on(new Event.ProducerSuits(tuner.producerSuits())));
    effects.addAll(machine.on(event));
  }

  private void call(Effect.Call call) {
    if (call instanceof Effect.CommitOffsetsAlone commit) {
      worker.poller().commitOffsets(commit);
      return;
    }
    Event reply;
    try {
      reply = perform(call);
    } catch (KafkaFault e) {
      reply = failed(e);
    }
    // A change of membership that came during the call must be known before what follows it.
    readMail();
    tell(reply);
  }

  private Event perform(Effect.Call call) {
    if (call instanceof Effect.OpenProducer) {
      tuner.open(writer);
    } else if (call instanceof Effect.BeginWithOffsets begin) {
      tuner.begun(context.scheduler().nanos());
      writer.beginWithOffsets(begin.offsets(), begin.group());
    } else if (call instanceof Effect.SendRecords send) {
      if (context.settings().guarantee() != Guarantee.EXACTLY_ONCE) {
        tuner.begun(context.scheduler().nanos());
      }
      tuner.sending(send.parts());
      for (KeyLedger ledger : context.deployment().keyLedgers()) {
        if (ledger.unsettled()) {
          writer.checkTopics(); // No abort takes a claim back.
          ledger.settle();
        }
      }
      send.parts().forEach(this::send);
    } else if (call instanceof Effect.CommitRecords) {
      writer.commit();
      context.metrics().commits.increment();
      context
          .metrics()
          .commitNanos
          .add(tuner.committed(writer.partitionsWritten(), context.scheduler().nanos()));
    } else if (call instanceof Effect.Abort) {
      writer.abort();
    } else if (call instanceof Effect.ReadStamps read) {
      return new Event.StampsRead(context.clients().cluster().stableOffsets(read.partitions()));
    } else if (call instanceof Effect.ConfirmMember confirm) {
      if (!context.clients().cluster().members().containsKey(confirm.memberId())) {
        throw new KafkaFault(FailureKind.GROUP_MOVED, "The worker is not in its group.", null);
      }
    } else {
      throw new IllegalArgumentException(call.toString());
    }
    return new Event.Done();
  }

  private void send(Part part) {
    StoreFeed feed = feeds.get(part.tenure());
    if (feed != null) {
      try {
        feed.send(part.changes(), writer, context.scheduler().millis(), this::require);
      } catch (StoreFault e) {
        worker.onStoreFault(part.tenure(), e); // The tenure ends, and its part with it.
        throw new KafkaFault(FailureKind.ABORTABLE, "A store could not be read.", e);
      }
    }
    writer.send(part.outputs());
  }

  private void require(ProducerNeeds needs) {
    if (!tuner.provides(needs)) {
      throw new KafkaFault(FailureKind.ABORTABLE, "A deleted key needs compression.", null);
    }
  }

  private Event failed(KafkaFault fault) {
    context.metrics().aborts.increment();
    if (fault.kind() == FailureKind.GROUP_MOVED || fault.kind() == FailureKind.FATAL || ending()) {
      LOG.debug("{}: {}", worker, fault.getMessage());
    } else {
      LOG.warn("{} recovers from a failed commit. {}", worker, fault.getMessage());
    }
    KafkaFault judged = tuner.failed(fault, writer, context.scheduler().nanos());
    dropTooLarge();
    return new Event.Failed(judged.kind(), judged);
  }

  private void dropTooLarge() {
    tuner.tooLarge().forEach(epoch -> tell(new Event.TooLarge(epoch)));
  }

  private void act(Effect effect) {
    if (effect instanceof Effect.Wait wait) {
      waiting = true;
      waitUntilNanos = context.scheduler().nanos() + TimeUnit.MILLISECONDS.toNanos(wait.millis());
    } else if (effect instanceof Effect.Apply apply) {
      apply(apply.part());
    } else if (effect instanceof Effect.Settled settled) {
      tuner.settled();
      worker.processor().settled(settled, tuner.maxEpochBytes());
    } else if (effect instanceof Effect.Rewind rewind) {
      worker.poller().rewind(rewind.tenure());
    } else if (effect instanceof Effect.Released released) {
      feeds.remove(released.tenure());
      worker.restorer().finish(released.tenure());
      worker.poller().released(released.tenure(), released.whole());
    } else if (effect instanceof Effect.Stop stop) {
      throw stop.cause();
    } else {
      throw new IllegalArgumentException(effect.toString());
    }
  }

  private void apply(Part part) {
    StoreFeed feed = feeds.get(part.tenure());
    if (feed != null) {
      useStore(part.tenure(), () -> feed.apply(part.changes()));
    }
    context.metrics().recordsOut.add(part.outputs().records());
    context.deployment().noteCommitted(part.offsets().keySet());
  }

  private void useStore(Tenure tenure, Runnable use) {
    try {
      use.run();
    } catch (StoreFault e) {
      worker.onStoreFault(tenure, e);
    }
  }

  @Override
  public void close() {
    writer.close(worker.closeTimeout());
  }
}
