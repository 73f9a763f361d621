package dev.semel.internal.sim.kafka;

import dev.semel.internal.assignment.SubscriptionData;
import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.ControlLog;
import dev.semel.internal.kafka.GroupReader;
import dev.semel.internal.kafka.OffsetErrors;
import dev.semel.internal.kafka.TopicWatch;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.ProducerNeeds;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.SimProcess;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/** One process's clients of the model. */
record ModelClients(ModelKafka kafka, SimProcess process, Hazards hazards, ClientSettings settings)
    implements Clients {

  /** The model's topics never change, so no one consults it. */
  @Override
  public TopicWatch watch() {
    return new TopicWatch();
  }

  @Override
  public Cluster cluster() {
    return new ModelCluster(kafka, hazards);
  }

  @Override
  public GroupReader groupReader(Identity worker, Supplier<SubscriptionData> preference) {
    return new ModelGroupReader(this, worker, preference);
  }

  @Override
  public Writer writer(Identity worker) {
    boolean transactional =
        settings.workerProducer(worker, ProducerNeeds.NONE).containsKey("transactional.id");
    return new ModelWriter(this, worker.transactionalId(), transactional);
  }

  @Override
  public ChangelogReader changelogReader(Identity worker) {
    return changelogReader("while restoring");
  }

  @Override
  public ChangelogReader standbyReader() {
    return changelogReader("while feeding a standby");
  }

  @Override
  public ChangelogReader sideReader(String purpose) {
    return changelogReader("while reading for " + purpose);
  }

  private ChangelogReader changelogReader(String place) {
    Fetcher fetcher =
        new Fetcher(
            kafka,
            Integer.MAX_VALUE,
            (partition, offset) -> OffsetErrors.changelogGone(partition, offset, null));
    return new ChangelogReader() {
      @Override
      public void start(TopicPartition changelog, long offset) {
        fetcher.add(changelog);
        fetcher.seek(changelog, offset);
        fetcher.setPaused(List.of(changelog), false);
      }

      @Override
      public void stop(TopicPartition changelog) {
        fetcher.remove(changelog);
      }

      @Override
      public List<InputBatch> poll(Duration timeout) {
        List<InputBatch> batches = fetcher.poll(timeout);
        if (!batches.isEmpty()) {
          hazards.pass(place);
        }
        return batches;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public ControlLog controlLog(String topic) {
    TopicPartition partition = new TopicPartition(topic, 0);
    return new ControlLog() {
      private long nextOffset;

      @Override
      public void append(Changes records) {
        for (int i = 0; i < records.size(); i++) {
          kafka
              .log(partition)
              .append(process.millis(), records.key(i), records.value(i), new Header[0]);
        }
      }

      @Override
      public void appendLater(Changes records, Runnable onFailure) {
        kafka.world.after(
            kafka.world.upTo(Duration.ofMillis(100)),
            () -> {
              if (process.alive()) {
                append(records);
              }
            });
      }

      @Override
      public Changes readNew() {
        hazards.pass("before it reads the control topic");
        Changes records = new Changes(1);
        InputBatch batch = kafka.log(partition).fetch(nextOffset, Integer.MAX_VALUE);
        if (batch != null) {
          batch.addKeyedTo(records);
          nextOffset = batch.next().offset();
        }
        return records;
      }

      @Override
      public void close(Duration timeout) {}
    };
  }

  @Override
  public void close(Duration timeout) {}
}
