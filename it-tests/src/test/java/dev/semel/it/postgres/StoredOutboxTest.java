package dev.semel.it.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/**
 * What a release has stored of a sink opens in this one. The bytes and the SQL here never change.
 */
class StoredOutboxTest extends SinkTest {
  private static final String LAYOUT =
      """
      {"format":1,"layout":{"columns":[{"name":"text","type":"text"},{"name":"n","type":"bigint"}],"keyColumns":1,"upserts":true}}""";

  /** The version, the kind, a source at offset 9 of partition 2, and the layout. */
  private static final String HEAD = "01" + "05" + "00000002" + "0000000000000009" + "0000abcd";

  @Test
  void rowsAreWrittenFromTheStoredOffsetByTheirStoredLayout() throws Exception {
    createEntries(1);
    runToEnd(appending(postgres()));
    String topicId =
        kafka
            .admin()
            .describeTopics(List.of(outbox))
            .allTopicNames()
            .get()
            .get(outbox)
            .topicId()
            .toString();
    database.execute(
        """
        ALTER TABLE entries ADD PRIMARY KEY (text); INSERT INTO entries VALUES (0, 'gone'); DROP TABLE semel_offsets;
        CREATE TABLE semel_offsets (pipeline text, sink text, topic_id text, part integer, next_offset bigint NOT NULL,
          next_row integer NOT NULL, format integer NOT NULL, PRIMARY KEY (pipeline, sink, topic_id, part));
        INSERT INTO semel_offsets VALUES ('%s', 'entries', '%s', 0, 1, 0, 1)"""
            .formatted(name, topicId));
    kafka.send(name + "-control", "sink/entries/abcd", LAYOUT);
    kafka.sendBytes(
        List.of(
            row("00", "written before\t1\n"),
            row("00", "a\\tb\t2\n"),
            row("01", "gone\n"),
            row("00", "\u00e9\t\\N\n")));

    runToEnd(appending(postgres()));

    assertThat(database.rows("SELECT text, coalesce(n, -1) FROM entries"))
        .containsExactlyInAnyOrder("a\tb|2", "\u00e9|-1");
  }

  @Test
  void aNewerFormatOfTheOffsetsStopsThePipeline() throws Exception {
    createEntries(1);
    runToEnd(appending(postgres()));
    database.execute("UPDATE semel_offsets SET format = 127");

    assertThatThrownBy(() -> runToEnd(appending(postgres())))
        .hasMessageContaining("written by a newer Semel, in format 127");
  }

  private ProducerRecord<byte[], byte[]> row(String deletes, String line) {
    return new ProducerRecord<>(
        outbox,
        0,
        new byte[0],
        HexFormat.of().parseHex(HEAD + deletes + HexFormat.of().formatHex(line.getBytes(UTF_8))));
  }
}
