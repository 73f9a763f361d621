package dev.semel.internal.kafka;

import dev.semel.internal.model.FailureKind;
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
  private final AtomicLong signs = new AtomicLong();
  private final AtomicLong cleared = new AtomicLong();
  private final AtomicLong replacedOutputs = new AtomicLong();

  /** How many of those each committing thread has been told of. */
  private final ThreadLocal<Long> told = ThreadLocal.withInitial(replacedOutputs::get);

  private volatile Runnable verify = () -> {};

  /** Sets the question to the cluster, which throws if a topic has changed. */
  public void verifyWith(Runnable verify) {
    this.verify = verify;
  }

  /** Notes a sign. Call it before the work that it casts doubt on is sealed. */
  public void doubt() {
    signs.incrementAndGet();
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
    long seen = signs.get();
    if (cleared.get() < seen) {
      verify.run();
      cleared.accumulateAndGet(seen, Math::max);
    }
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
