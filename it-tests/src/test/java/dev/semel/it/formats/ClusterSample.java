package dev.semel.it.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.semel.harness.Wait;
import dev.semel.it.TestKafka;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * Topics and one group's offsets, as a file with a line for each. Bytes are written as the
 * characters of ISO 8859-1, so that text stays legible.
 *
 * <p>Offsets are counted in records, with no markers between them. Topics get new ids when they are
 * loaded, which are put in wherever the old ones stand.
 */
record ClusterSample(List<TopicLine> topics, List<RecordLine> records, List<OffsetLine> offsets) {
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
  private static final Pattern REACH = Pattern.compile("changelog=([\\w-]{22}):(\\d+)");

  private static final Pattern REDRIVEN = Pattern.compile("redriven=(\\d+)");

  /** Each has one partition. */
  record TopicLine(String name, String id, boolean compacted) {}

  record RecordLine(String topic, String key, String value, List<List<String>> headers) {}

  record OffsetLine(String topic, long offset, String metadata) {}

  private static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, ISO_8859_1);
  }

  private static String idOf(TestKafka kafka, String topic) {
    return Wait.get(kafka.admin().describeTopics(List.of(topic)).allTopicNames())
        .get(topic)
        .topicId()
        .toString();
  }

  static ClusterSample take(TestKafka kafka, String group) {
    ClusterSample sample =
        new ClusterSample(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Map<String, List<Long>> offsetsByNameOrId = new HashMap<>();
    for (String topic : new TreeSet<>(kafka.topics())) {
      var records = kafka.readBytes(topic);
      assertThat(records.stream().limit(1))
          .as("%s is not purged yet", topic)
          .allMatch(first -> first.offset() == 0);
      sample.topics.add(
          new TopicLine(
              topic, idOf(kafka, topic), topic.matches(".*-(changelog|control|receipts)")));
      List.of(topic, idOf(kafka, topic))
          .forEach(
              name ->
                  offsetsByNameOrId.put(
                      name, records.stream().map(ConsumerRecord::offset).toList()));
      records.forEach(
          record ->
              sample.records.add(
                  new RecordLine(
                      topic,
                      text(record.key()),
                      text(record.value()),
                      Stream.of(record.headers().toArray())
                          .map(header -> Arrays.asList(header.key(), text(header.value())))
                          .toList())));
    }
    BiFunction<String, Long, Long> counted =
        (topic, offset) ->
            offsetsByNameOrId.getOrDefault(topic, List.of()).stream()
                .filter(own -> own < offset)
                .count();
    sample.records.replaceAll(
        line -> {
          if (!line.topic.endsWith("--redrive")) {
            return line;
          }
          String[] place = line.key.split(":", -1);
          return new RecordLine(
              line.topic,
              place[0] + ":0:" + counted.apply(place[0], Long.valueOf(place[2])),
              line.value,
              line.headers);
        });
    kafka
        .offsets(group)
        .forEach(
            (partition, offset) ->
                sample.offsets.add(
                    new OffsetLine(
                        partition.topic(),
                        counted.apply(partition.topic(), offset.offset()),
                        REACH
                            .matcher(
                                REDRIVEN
                                    .matcher(offset.metadata())
                                    .replaceAll(
                                        next ->
                                            "redriven="
                                                + counted.apply(
                                                    group + "--redrive",
                                                    Long.valueOf(next.group(1)))))
                            .replaceAll(
                                reach ->
                                    "changelog="
                                        + reach.group(1)
                                        + ":"
                                        + counted.apply(
                                            reach.group(1), Long.valueOf(reach.group(2)))))));
    sample.offsets.sort(Comparator.comparing(OffsetLine::topic));
    return sample;
  }

  void load(TestKafka kafka, String group) {
    Map<String, String> ids = new HashMap<>();
    for (TopicLine topic : topics) {
      kafka.createTopic(
          topic.name,
          1,
          Map.of("cleanup.policy", topic.compacted ? "compact" : "delete", "retention.ms", "-1"));
      ids.put(topic.id, idOf(kafka, topic.name));
    }
    UnaryOperator<String> renumbered =
        text -> ids.keySet().stream().reduce(text, (soFar, id) -> soFar.replace(id, ids.get(id)));
    Function<String, byte[]> bytes =
        text -> text == null ? null : renumbered.apply(text).getBytes(ISO_8859_1);
    kafka.sendBytes(
        records.stream()
            .map(
                line ->
                    new ProducerRecord<>(
                        line.topic,
                        0,
                        bytes.apply(line.key),
                        bytes.apply(line.value),
                        line.headers.stream()
                            .<Header>map(
                                header ->
                                    new RecordHeader(header.get(0), bytes.apply(header.get(1))))
                            .toList()))
            .toList());
    Wait.get(
        kafka
            .admin()
            .alterConsumerGroupOffsets(
                group,
                offsets.stream()
                    .collect(
                        Collectors.toMap(
                            line -> new TopicPartition(line.topic, 0),
                            line ->
                                new OffsetAndMetadata(
                                    line.offset, renumbered.apply(line.metadata)))))
            .all());
  }

  static ClusterSample parse(String json) throws IOException {
    return JSON.readValue(json, ClusterSample.class);
  }

  String format() throws IOException {
    return JSON.writeValueAsString(this).replace("[{\"", "[\n{\"").replace("},{\"", "},\n{\"")
        + "\n";
  }
}
