package dev.semel.it.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Topic;
import dev.semel.harness.PostgresServer;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestPostgres;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a schema of its pipeline's name, in a server of its own. */
abstract class DatabaseTest extends PipelineTest {
  static final Map<String, String> NO_SCHEMAS =
      Map.of("key.converter.schemas.enable", "false", "value.converter.schemas.enable", "false");

  PostgresServer database;
  private Capture capture;

  @BeforeEach
  void createSchema() throws IOException, SQLException {
    database = TestPostgres.start("wal_level=logical");
    database.execute("CREATE SCHEMA %1$s; SET search_path = %1$s".formatted(name));
  }

  /** Creates a table and its topic, and returns that. */
  String create(String table, String columns, int partitions) throws SQLException {
    database.execute("CREATE TABLE " + table + " (" + columns + ")");
    kafka.createTopic(Capture.topic(name, table), partitions);
    return Capture.topic(name, table);
  }

  void capture(Map<String, String> settings) {
    capture = new Capture(database, kafka, name, settings, scratch);
  }

  Topic<String, String> text(String topic) {
    return Topic.of(topic, Serdes.String(), Serdes.String());
  }

  void awaitRows(String topic, Map<String, String> expected) {
    eventually(() -> assertThat(capture.alive() ? rowsOf(topic) : expected).isEqualTo(expected));
    assertThat(capture.alive()).as(capture::log).isTrue();
  }

  private Map<String, String> rowsOf(String topic) {
    Map<String, String> rows = new HashMap<>();
    kafka.read(topic).forEach(record -> rows.compute(record.key(), (key, old) -> record.value()));
    return rows;
  }

  @AfterEach
  void stopDatabase() throws Exception {
    try (PostgresServer stopped = database;
        Capture ended = capture) {
      capture = null;
    }
  }
}
