package dev.semel.internal.sim.kafka;

import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.ProducerNeeds;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.SimProcess;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A worker's producer of the model. Like the real one, it refuses calls that are out of turn. */
final class ModelWriter implements Writer {
  private static final Header[] NO_HEADERS = {};
  private static final int RECORD_FRAMING_BYTES = 10;

  private enum Health {
    GOOD,
    MUST_ABORT,
    MUST_REOPEN
  }

  private final ModelKafka kafka;
  private final SimProcess process;
  private final Hazards hazards;
  private final String id;
  private final boolean transactional;
  private final Duration usualTimeout;
  private final Set<ModelLog> written = new HashSet<>();
  private Duration timeout;
  private boolean compresses;
  private boolean outlasted;
  private int partitionsWritten;
  private long unflushedBytes;
  private Health health = Health.MUST_REOPEN;
  private int epoch;
  private @Nullable Transaction transaction;

  ModelWriter(ModelClients clients, String id, boolean transactional) {
    this.kafka = clients.kafka();
    this.process = clients.process();
    this.hazards = clients.hazards();
    this.id = id;
    this.transactional = transactional;
    this.usualTimeout = clients.settings().transactionTimeout();
    this.timeout = usualTimeout;
  }

  @Override
  public int open(ProducerNeeds needs) {
    long allowed = kafka.bandwidth.longestTransaction().dividedBy(usualTimeout);
    int factor = Math.max(1, (int) Math.min(needs.timeoutFactor(), allowed));
    timeout = usualTimeout.multipliedBy(factor);
    outlasted = false;
    compresses = needs.compression();
    health = Health.GOOD;
    transaction = null;
    unflushedBytes = 0;
    call(
        "opens a producer",
        () -> {
          if (transactional) {
            epoch = kafka.coordinator.init(id);
          }
        });
    return factor;
  }

  @Override
  public void begin() {
    call("begins", () -> transaction = kafka.coordinator.begin(id, epoch, timeout));
  }

  @Override
  public void beginWithOffsets(
      Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
    call(
        "sends offsets",
        () -> {
          Transaction begun = kafka.coordinator.begin(id, epoch, timeout);
          transaction = begun;
          if (!offsets.isEmpty()) {
            kafka.group.checkCommit(group, offsets.keySet());
            kafka.offsets.commitWith(begun, offsets);
          }
        });
  }

  @Override
  public void send(Outputs outputs) {
    call(
        "sends outputs",
        () ->
            outputs.forEach(
                (topic, partition, timestamp, key, value, headers) ->
                    append(
                        partition == Outputs.ANY_PARTITION
                            ? kafka.logFor(topic, key)
                            : kafka.logs(topic).get(partition),
                        timestamp,
                        key,
                        value,
                        headers)));
  }

  @Override
  public Receipt send(TopicPartition changelog, Changes changes) {
    ModelLog log = kafka.log(changelog);
    long[] next = new long[1];
    call(
        "sends changes",
        () -> {
          for (int i = 0; i < changes.size(); i++) {
            if (i > 0 && i == changes.size() / 2) {
              hazards.pass("in the middle of its changes");
            }
            append(log, -1, changes.key(i), changes.value(i), NO_HEADERS);
            next[0] = log.highWatermark();
          }
        });
    return () -> OptionalLong.of(next[0]);
  }

  private void append(
      ModelLog log,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers) {
    long size = (key == null ? 0L : key.length) + (value == null ? 0 : value.length);
    if (!compresses && size > kafka.maxMessageBytes(log.partition().topic())) {
      throw new KafkaFault(
          FailureKind.FATAL, "A record is too large for " + log.partition() + ".", null);
    }
    written.add(log);
    unflushedBytes += RECORD_FRAMING_BYTES + size;
    log.append(
        timestamp < 0 ? kafka.world.millis() : timestamp,
        key,
        value,
        headers,
        transactional ? current() : null);
  }

  @Override
  public int partitionsWritten() {
    return partitionsWritten;
  }

  @Override
  public void commit() {
    partitionsWritten = written.size();
    written.clear();
    call(
        "commits",
        () -> {
          flush();
          if (!transactional) {
            return;
          }
          Transaction ending = current();
          if (hazards.fails("a record is refused, which dooms the transaction")) {
            throw new KafkaFault(FailureKind.ABORTABLE, "A send failed.", null);
          }
          if (hazards.fails("a commit times out, and arrives later")) {
            kafka.world.after(
                kafka.world.upTo(timeout),
                () -> kafka.coordinator.end(id, ending, true, "commits late"));
            throw timedOut();
          }
          kafka.coordinator.end(id, ending, true, "commits");
        });
  }

  private void flush() {
    Duration time = kafka.bandwidth.timeFor(id, unflushedBytes, usualTimeout, timeout);
    unflushedBytes = 0;
    if (time.compareTo(timeout) > 0) {
      process.stall(timeout);
      outlasted = true;
      throw timedOut();
    }
    if (!time.isZero()) {
      process.stall(time);
    }
  }

  @Override
  public boolean progressedWithin(long nanos) {
    return outlasted;
  }

  @Override
  public void abort() {
    unflushedBytes = 0;
    if (health == Health.MUST_ABORT) {
      health = Health.GOOD;
    }
    call("aborts", () -> kafka.coordinator.end(id, current(), false, "aborts"));
  }

  private Transaction current() {
    kafka.coordinator.checkEpoch(id, epoch);
    if (!Objects.requireNonNull(transaction, "No transaction was begun").open()) {
      throw new IllegalStateException(id + " used a transaction that it had ended.");
    }
    return transaction;
  }

  private void call(String action, Runnable request) {
    if (health != Health.GOOD) {
      throw new IllegalStateException(id + " " + action + " in the state " + health + ".");
    }
    try {
      hazards.pass("before it " + action);
      if (hazards.fails("the request is lost when it " + action)) {
        throw timedOut();
      }
      request.run();
      hazards.pass("after it " + action);
      if (hazards.fails("the reply is lost when it " + action)) {
        throw timedOut();
      }
    } catch (KafkaFault e) {
      boolean abortable = e.kind() == FailureKind.ABORTABLE || e.kind() == FailureKind.GROUP_MOVED;
      health = abortable ? Health.MUST_ABORT : Health.MUST_REOPEN;
      throw e;
    }
  }

  private static KafkaFault timedOut() {
    return new KafkaFault(FailureKind.TRANSIENT, "The call timed out.", null);
  }

  @Override
  public void close(Duration closeTimeout) {
    if (transaction != null && health != Health.MUST_REOPEN) {
      kafka.coordinator.end(id, transaction, false, "is aborted by a close");
    }
    health = Health.MUST_REOPEN;
  }
}
