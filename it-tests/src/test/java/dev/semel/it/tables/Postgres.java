package dev.semel.it.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.semel.harness.Child;
import dev.semel.harness.Directories;
import dev.semel.harness.Ports;
import dev.semel.harness.Wait;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A PostgreSQL server of a test's own, on loopback and not as root. */
public final class Postgres implements AutoCloseable {
  public static final String USER = "tester";

  private static final Path DEBIAN = Path.of("/usr/lib/postgresql");
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  public final int port = Ports.free();
  private final Path programs;
  private final Path directory;
  private final Child server;
  private final Connection connection;

  /** Skips the test if PostgreSQL is not installed. */
  public Postgres() throws IOException {
    Optional<Path> found = findPrograms();
    if (found.isEmpty()) {
      System.out.println("SKIPPED: PostgreSQL's initdb is neither on the path nor under " + DEBIAN);
    }
    assumeTrue(found.isPresent(), "PostgreSQL is not installed");
    programs = found.orElseThrow();
    directory = Files.createTempDirectory("semel-postgres-");
    if (ROOT) {
      Files.setOwner(
          directory,
          directory
              .getFileSystem()
              .getUserPrincipalLookupService()
              .lookupPrincipalByName("nobody"));
    }
    Child init =
        start(
            "initdb",
            "--username=" + USER,
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync");
    assertThat(init.awaitExit()).as(init.log()).isZero();
    server =
        start("postgres", "-h", "127.0.0.1", "-p", "" + port, "-k", "", "-c", "wal_level=logical");
    connection =
        Wait.retrying(
            "PostgreSQL to start",
            () ->
                DriverManager.getConnection(
                    "jdbc:postgresql://127.0.0.1:" + port + "/postgres", USER, ""));
  }

  private static Optional<Path> findPrograms() {
    return Stream.concat(
            Stream.of(System.getenv("PATH").split(File.pathSeparator, -1)).map(Path::of),
            Files.isDirectory(DEBIAN)
                ? Directories.list(DEBIAN).stream().map(version -> version.resolve("bin"))
                : Stream.empty())
        .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
        .findFirst();
  }

  private Child start(String program, String... flags) {
    List<String> command =
        new ArrayList<>(
            ROOT
                ? List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups")
                : List.of());
    command.addAll(
        List.of(programs.resolve(program).toString(), "-D", directory.resolve("data").toString()));
    command.addAll(List.of(flags));
    return Child.start(command, directory.resolve("postgres.log"));
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Inserts Java records, whose components are in the order of the columns. */
  public void insert(String table, List<? extends Record> rows) throws SQLException {
    var columns = rows.get(0).getClass().getRecordComponents();
    String marks = String.join(", ", Collections.nCopies(columns.length, "?"));
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO " + table + " VALUES (" + marks + ")")) {
      for (Record row : rows) {
        for (int i = 0; i < columns.length; i++) {
          var accessor = columns[i].getAccessor();
          insert.setObject(i + 1, Wait.unchecked(() -> accessor.invoke(row)));
        }
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  /** Returns the text of a query's second column, by that of its first. */
  public Map<String, String> query(String sql) throws SQLException {
    Map<String, String> rows = new HashMap<>();
    try (Statement statement = connection.createStatement();
        ResultSet found = statement.executeQuery(sql)) {
      while (found.next()) {
        rows.put(found.getString(1), found.getString(2));
      }
    }
    return rows;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
    server.signal("QUIT");
    server.awaitExit();
    Directories.delete(directory);
  }
}
