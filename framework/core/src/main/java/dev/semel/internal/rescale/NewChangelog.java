package dev.semel.internal.rescale;

import dev.semel.internal.admin.PacedCommits;
import dev.semel.internal.control.OutputTopics;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.ProducerNeeds;
import dev.semel.internal.model.TopicRules;
import java.time.Duration;
import java.util.Arrays;
import org.apache.kafka.common.TopicPartition;

/** Writes one stage's new changelog, and keeps a checksum of each partition. */
final class NewChangelog implements StageCopy.Destination, AutoCloseable {
  final String topic;
  private final Writer writer;
  private final TopicRules rules;
  private final PacedCommits commits;
  private final Checksum[] written;
  private boolean compresses;

  NewChangelog(String topic, int partitions, Writer writer, Deployed deployed) {
    this.topic = topic;
    this.writer = writer;
    this.rules =
        OutputTopics.rulesOf(
            topic, deployed.cluster().config(topic), deployed.settings().maxRecordBytes());
    this.commits =
        new PacedCommits(deployed.settings().commitTimeout(), writer::begin, writer::commit);
    this.written = new Checksum[partitions];
    Arrays.setAll(written, partition -> new Checksum());
    writer.open(ProducerNeeds.of(rules, false));
  }

  @Override
  public void put(int task, byte[] key, byte[] value) {
    if (!compresses && rules.needsCompression(key, value)) {
      commits.commit();
      compresses = true;
      writer.open(ProducerNeeds.of(rules, true));
    }
    written[task].add(key, value);
    Changes one = new Changes(1);
    one.add(key, value);
    commits.send(one.bytes(), () -> writer.send(new TopicPartition(topic, task), one));
  }

  @Override
  public void pause() {
    commits.commit();
  }

  Checksum writtenTo(int partition) {
    return written[partition];
  }

  @Override
  public void close() {
    writer.close(Duration.ofSeconds(5));
  }
}
