package dev.semel.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.internal.move.Entry;
import dev.semel.it.Rescaling;
import dev.semel.state.State;
import org.junit.jupiter.api.Test;

class RescaledSinkTest extends SinkTest {
  @Test
  void aStageThatWritesToTheDatabaseIsRescaledWhileRowsWaitInItsOutbox() throws Exception {
    createEntries(4);
    database.execute("CREATE TABLE counts (key text PRIMARY KEY, n bigint, text text)");
    var entries =
        pipeline
            .read(numbersIn)
            .shuffle(Topic.json("by-key", Long.class))
            .mapWithState(
                State.json("count", Long.class, 0L),
                (n, count) -> {
                  count.set(count.get() + 1);
                  return new Entry(n, "count " + count.get());
                });
    entries.write(postgres().append("entries", Entry.class));
    entries.write(postgres().upsert("counts", Entry.class).key("key", String.class));
    Rescaling command = new Rescaling(kafka.servers(), pipeline, scratch);
    sendNumbers(0, 100, 20);
    runToEnd(pipeline);
    command.rescale("by-key", 12);

    Running running = start(pipeline);
    awaitPartitions(running, 4 + 12 + 5); // The outboxes have the last five.
    database.crash();
    sendNumbers(100, 200, 20);
    eventually(
        () ->
            assertThat(kafka.read(name + "--by-key-changelog.2")).hasSizeGreaterThanOrEqualTo(40));
    eventually(
        () ->
            kafka
                .endOffsets(input)
                .forEach(
                    (partition, end) ->
                        assertThat(kafka.offsets(name).get(partition).offset()).isEqualTo(end)));
    eventually(
        () ->
            kafka
                .endOffsets(name + "--by-key-shuffle")
                .forEach(
                    (partition, end) ->
                        assertThat(kafka.offsets(name).get(partition).offset()).isEqualTo(end)));
    running.close();
    command.rescale("by-key", 3);
    database.start();
    sendNumbers(200, 300, 20);
    runToEnd(pipeline);

    awaitEntries(300);
    assertThat(database.rows("SELECT count(*) FROM entries WHERE text <> 'count ' || (n / 20 + 1)"))
        .containsExactly("0");
    assertThat(database.rows("SELECT text FROM counts")).hasSize(20).containsOnly("count 15");
    assertThatThrownBy(() -> command.rescale("entries-outbox", 2))
        .hasMessageContaining("is the outbox of a sink");
  }
}
