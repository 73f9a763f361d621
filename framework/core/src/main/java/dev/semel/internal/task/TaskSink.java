package dev.semel.internal.task;

import dev.semel.internal.control.Receipt;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.model.OriginalTimestamp;
import dev.semel.internal.model.Outputs;
import dev.semel.internal.model.ProducerNeeds;
import dev.semel.internal.model.SavepointParticipant;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.model.TopicRules;
import dev.semel.internal.operator.Destination;
import dev.semel.internal.operator.SizeGuard;
import dev.semel.internal.plan.Names;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.shuffle.Packer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Collects one task's outputs for the open epoch, and lets in only what Kafka will take and keep.
 */
final class TaskSink implements Destination, SavepointParticipant {
  private static final Logger LOG = LoggerFactory.getLogger(TaskSink.class);

  private final TaskEnvironment environment;
  private final int partitionsOfNewTopics;
  private final SizeGuard sizes;
  private final BooleanSupplier abandoned;
  private final Map<String, Packer> packers = new LinkedHashMap<>();
  private Outputs outputs;

  /** What the packers hold together. */
  private long heldBytes;

  private @Nullable TopicRules lastRules;
  private long nowMillis;

  TaskSink(TaskEnvironment environment, String stage, SizeGuard sizes, BooleanSupplier abandoned) {
    this.sizes = sizes;
    this.environment = environment;
    this.partitionsOfNewTopics = environment.tasks(stage);
    this.abandoned = abandoned;
    this.outputs = new Outputs(environment.outputsPool());
  }

  @Override
  public void write(
      String topic,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers) {
    sizes.add(append(topic, timestamp, key, value, headers));
  }

  /** Adds an output that does not count among a unit's results, and returns what it takes. */
  int append(
      String topic,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers) {
    TopicRules rules = lastRules;
    if (rules == null || !rules.topic().equals(topic)) {
      rules = prepare(topic);
      lastRules = rules;
    }
    if (timestamp > nowMillis) {
      refreshClock();
    }
    boolean redated = rules.expiresEarly(timestamp, nowMillis);
    Header[] sent = redated ? OriginalTimestamp.add(headers, timestamp) : headers;
    admit(rules, "the output", key, value, sent);
    rules.checkKeyAndTime(key, timestamp, nowMillis);
    return outputs.add(
        topic,
        Outputs.ANY_PARTITION,
        redated ? RecordContext.NO_TIMESTAMP : timestamp,
        key,
        value,
        sent);
  }

  @Override
  public void write(
      ShuffleTopic shuffle, int partition, byte @Nullable [] key, byte[] value, Header[] headers) {
    admit(shuffle.rules(), "the shuffled record", key, value, headers);
    Packer packer = packers.get(shuffle.rules().topic());
    if (packer == null) {
      packer = new Packer(shuffle);
      packers.put(shuffle.rules().topic(), packer);
    }
    heldBytes -= packer.heldBytes();
    int size = packer.add(partition, key, value, headers, outputs);
    heldBytes += packer.heldBytes();
    sizes.add(size);
  }

  private void admit(
      TopicRules rules,
      String what,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Header[] headers) {
    boolean compression = rules.checkSize(what, key, value, headers);
    if (compression || rules.maxRecordBytes() < outputs.needs().maxBatchBytes()) {
      outputs.need(ProducerNeeds.of(rules, compression));
    }
  }

  void write(byte[] key, Receipt receipt) {
    TopicPartition to = Names.receiptPartition(environment.pipelineName());
    outputs.add(
        to.topic(),
        to.partition(),
        RecordContext.NO_TIMESTAMP,
        key,
        receipt.encode(),
        RecordContext.NO_HEADERS);
  }

  /** Waits out an outage, which is no more this record's fault than any other's. */
  private TopicRules prepare(String topic) {
    while (true) {
      try {
        return environment.prepareOutput(topic, partitionsOfNewTopics);
      } catch (KafkaFault e) {
        if (!e.worthRetrying() || abandoned.getAsBoolean()) {
          throw e;
        }
        LOG.warn("{} Trying again.", e.getMessage());
        Thread.interrupted(); // A flag that user code left set would fail every try.
      }
    }
  }

  /** Reads the clock, which is done once for a run and not for each record. */
  void refreshClock() {
    nowMillis = environment.scheduler().millis();
  }

  long bytes() {
    return outputs.bytes() + heldBytes;
  }

  @Override
  public void saved() {
    packers.values().forEach(packer -> packer.save(outputs));
    heldBytes = 0;
    outputs.save();
  }

  @Override
  public void rollBack() {
    packers.values().forEach(Packer::rollBack);
    heldBytes = 0;
    outputs.rollBack();
  }

  /** Returns, by shuffle, how many more rows than records it has saved in the tenure. */
  Map<String, Long> furtherRows() {
    Map<String, Long> rows = new HashMap<>();
    packers.forEach((topic, packer) -> rows.put(topic, packer.furtherRows()));
    return rows;
  }

  /** Returns the outputs so far, and starts anew. No record may be held for a pack. */
  Outputs take() {
    Outputs taken = outputs;
    outputs = new Outputs(environment.outputsPool());
    lastRules = null; // The topic's settings may have been read anew.
    return taken;
  }
}
