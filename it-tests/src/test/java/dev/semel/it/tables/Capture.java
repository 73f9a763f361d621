package dev.semel.it.tables;

import dev.semel.harness.Child;
import dev.semel.harness.Directories;
import dev.semel.harness.Jvm;
import dev.semel.harness.PostgresServer;
import dev.semel.it.TestKafka;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A process of Debezium's engine, which copies the changes of one schema's tables to Kafka. */
final class Capture implements AutoCloseable {
  private static final Path BUILT = Directories.PROJECT.resolve("it-tests/debezium/target");

  private final Child engine;

  Capture(
      PostgresServer database,
      TestKafka kafka,
      String schema,
      Map<String, String> more,
      Path scratch) {
    String classPath =
        BUILT.resolve("semel-debezium-capture.jar")
            + File.pathSeparator
            + BUILT.resolve("lib")
            + File.separator
            + "*";
    List<String> command = Jvm.command(classPath, Jvm.cheapOptions(384));
    command.addAll(
        List.of(
            "dev.semel.capture.CaptureMain",
            kafka.servers(),
            "name=" + schema,
            "connector.class=io.debezium.connector.postgresql.PostgresConnector",
            "offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
            "database.hostname=127.0.0.1",
            "database.port=" + database.port,
            "database.user=" + PostgresServer.USER,
            "database.dbname=postgres",
            "plugin.name=pgoutput",
            "schema.include.list=" + schema,
            "topic.prefix=db",
            "value.converter.replace.null.with.default=false",
            "poll.interval.ms=50"));
    more.forEach((name, value) -> command.add(name + "=" + value));
    engine = Child.start(command, scratch.resolve("debezium.log"));
  }

  static String topic(String schema, String table) {
    return "db." + schema + "." + table;
  }

  boolean alive() {
    return engine.alive();
  }

  String log() {
    return engine.log();
  }

  @Override
  public void close() {
    engine.kill();
  }
}
