package dev.semel.internal.worker;

import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.settings.Identity;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the open transactions of workers that have left the group, so that a new owner need not wait
 * for them to time out. Fencing is always safe: a worker that turns out to be alive reads its
 * stamps and goes on. Restore thread only.
 */
final class DeadWriters {
  private static final Logger LOG = LoggerFactory.getLogger(DeadWriters.class);
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final InstanceContext context;
  private long nextTryNanos;
  private boolean refused;

  DeadWriters(InstanceContext context) {
    this.context = context;
    this.nextTryNanos = context.scheduler().nanos();
  }

  /** Call it while a task waits for pending offsets. */
  void fenceIfDue() {
    long now = context.scheduler().nanos();
    if (refused || now - nextTryNanos < 0) {
      return;
    }
    nextTryNanos = now + RETRY_NANOS;
    Cluster cluster = context.clients().cluster();
    String pipeline = context.plan().pipeline();
    try {
      // In this order, so that a worker that joins and writes between the two is not taken for
      // dead.
      Set<String> dead =
          new TreeSet<>(cluster.openTransactions(Identity.transactionalIdPrefix(pipeline)));
      cluster
          .members()
          .values()
          .forEach(id -> dead.remove(new Identity(pipeline, id).transactionalId()));
      if (!dead.isEmpty()) {
        LOG.info("Ending the open transactions of {}, which left the group.", dead);
        cluster.fence(dead);
      }
    } catch (KafkaFault e) {
      refused = !e.worthRetrying();
      LOG.warn("{} A dead worker's transaction is left to time out.", e.getMessage());
    }
  }
}
