package dev.semel.internal.kafka;

import dev.semel.internal.model.FailureKind;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/**
 * Keeps a worker from committing work that a changed topic has spoilt, without asking the cluster
 * at every commit. It asks only after one of the two signs that such work must leave. Thread-safe.
 *
 * <ul>
 *   <li>Clients fetch and produce by topic id, so they reach a recreated topic only after a
 *       metadata response, and they tell their serializers of each. Unprompted, one comes every
 *       {@code metadata.max.age.ms}.
 *   <li>A key that new partitions have sent to another task finds no state there. The consumer
 *       itself sees nothing of such growth.
 * </ul>
 */
public final class TopicWatch {
  /** An open transaction holds up the readers of its partitions, so it waits no longer. */
  private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Its threads end soon after their last use. */
  private final ExecutorService verifiers =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          work -> {
            Thread thread = new Thread(work, "semel-topic-check");
            thread.setDaemon(true);
            return thread;
          });

  private final AtomicLong signs = new AtomicLong();

  /** The number of the last sign that was a metadata response. */
  private final AtomicLong metadataSign = new AtomicLong();

  private final AtomicLong cleared = new AtomicLong();
  private final AtomicLong replacedOutputs = new AtomicLong();

  /** How many of those each committing thread has been told of. */
  private final ThreadLocal<Long> told = ThreadLocal.withInitial(replacedOutputs::get);

  /** The last verification took too long to have a transaction open meanwhile. */
  private volatile boolean slow;

  private volatile Runnable verify = () -> {};

  /** Sets the question to the cluster, which throws if a topic has changed. */
  public void verifyWith(Runnable verify) {
    this.verify = verify;
  }

  /** Notes a key without state. Call it before the work that it casts doubt on is sealed. */
  public void doubtPartitions() {
    signs.incrementAndGet();
  }

  /** Notes a metadata response. */
  void doubt() {
    metadataSign.accumulateAndGet(signs.incrementAndGet(), Math::max);
  }

  /** Notes that an output is another topic than before. An open commit may have written to both. */
  public void outputReplaced() {
    replacedOutputs.incrementAndGet();
  }

  /**
   * Returns once a verification that began after every sign so far has passed. After an output was
   * replaced it fails once for each thread, so that the commit at hand is sent again in full.
   */
  void clear() {
    long known = told.get();
    verifyUpTo(signs.get());
    checkOutputs(known);
  }

  /**
   * Begins to {@link #clear}, for a transaction that may send meanwhile. It must run the result
   * before it commits, which waits for the rest.
   *
   * <p>Only new keys are looked into on the side, since they may come in every epoch. Records for a
   * topic that is gone would wait out their timeout, and fail with no good explanation.
   */
  Runnable beginClearing() {
    long seen = signs.get();
    if (cleared.get() >= seen || cleared.get() < metadataSign.get() || slow) {
      clear();
      return () -> {};
    }
    long known = told.get();
    checkOutputs(known);
    Future<?> verified = verifiers.submit(() -> verifyUpTo(seen));
    return () -> {
      await(verified);
      checkOutputs(known);
    };
  }

  private void await(Future<?> verified) {
    try {
      verified.get(MAX_WAIT_NANOS, TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      slow = true;
      throw new KafkaFault(FailureKind.ABORTABLE, "Kafka is slow to describe the topics.", null);
    } catch (InterruptedException e) {
      verified.cancel(true);
      Thread.currentThread().interrupt();
      throw KafkaFault.of("check the topics", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException thrown) {
        throw thrown;
      }
      throw (Error) Objects.requireNonNull(e.getCause());
    }
  }

  private void verifyUpTo(long sign) {
    if (cleared.get() < sign) {
      long begunNanos = System.nanoTime();
      verify.run();
      slow = System.nanoTime() - begunNanos > MAX_WAIT_NANOS / 2;
      cleared.accumulateAndGet(sign, Math::max);
    }
  }

  private void checkOutputs(long known) {
    long replaced = replacedOutputs.get();
    if (known < replaced) {
      told.set(replaced);
      throw new KafkaFault(FailureKind.TRANSIENT, "An output topic was created again.", null);
    }
  }

  /** Returns the key deserializer for a consumer whose metadata responses are signs. */
  ByteBufferDeserializer keyDeserializer() {
    return new Deserializer();
  }

  private final class Deserializer extends ByteBufferDeserializer
      implements ClusterResourceListener {
    @Override
    public void onUpdate(ClusterResource cluster) {
      doubt();
    }
  }
}
