package dev.semel.harness;

import static java.util.Objects.requireNonNullElse;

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
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A PostgreSQL server of a test's or a benchmark's own, on loopback and not as root. */
public final class PostgresServer implements AutoCloseable {
  public static final String USER = "tester";
  public static final String MISSING =
      "PostgreSQL's initdb is neither on the path nor under /usr/lib/postgresql";

  private static final Path DEBIAN = Path.of("/usr/lib/postgresql");
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  public final int port = Ports.free();
  private final Path programs =
      findPrograms().orElseThrow(() -> new IllegalStateException(MISSING));
  private final Path directory;
  private final Path data;
  private final List<String> settings;
  private Child server;
  private Connection connection;

  /** Each setting is {@code NAME=VALUE}. Only {@link #USER} needs no password. */
  public PostgresServer(String... settings) throws IOException {
    this.settings = List.of(settings);
    directory = Files.createTempDirectory("semel-postgres-");
    data = directory.resolve("data");
    if (ROOT) {
      Files.setOwner(
          directory,
          directory
              .getFileSystem()
              .getUserPrincipalLookupService()
              .lookupPrincipalByName("nobody"));
    }
    run(
        program(
            "initdb",
            "-D",
            data,
            "--username=" + USER,
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync"));
    Files.writeString(
        data.resolve("pg_hba.conf"),
        "host all,replication %s 127.0.0.1/32 trust%nhost all all 127.0.0.1/32 scram-sha-256%n"
            .formatted(USER));
    server = launch();
    connection = awaitConnection();
  }

  public static boolean installed() {
    return findPrograms().isPresent();
  }

  private static Optional<Path> findPrograms() {
    return Stream.concat(
            Stream.of(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator, -1))
                .map(Path::of),
            Files.isDirectory(DEBIAN)
                ? Directories.list(DEBIAN).stream().map(version -> version.resolve("bin"))
                : Stream.empty())
        .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
        .findFirst()
        // The path may have links to only some of the programs.
        .map(bin -> Wait.unchecked(() -> bin.resolve("initdb").toRealPath()).getParent());
  }

  private Child program(String name, Object... flags) {
    return asOwner(programs.resolve(name).toString(), flags);
  }

  private Child asOwner(String program, Object... flags) {
    List<String> command =
        new ArrayList<>(
            ROOT
                ? List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups")
                : List.of());
    command.add(program);
    Stream.of(flags).map(String::valueOf).forEach(command::add);
    return Child.start(command, directory.resolve("postgres.log"));
  }

  private static void run(Child program) {
    if (program.awaitExit() != 0) {
      throw new IllegalStateException(program.log());
    }
  }

  private Child launch() {
    List<Object> flags =
        new ArrayList<>(List.of("-D", data, "-h", "127.0.0.1", "-p", port, "-k", ""));
    settings.forEach(setting -> flags.addAll(List.of("-c", setting)));
    return program("postgres", flags.toArray());
  }

  private Connection awaitConnection() {
    return Wait.retrying("PostgreSQL to start", this::connect);
  }

  public String url() {
    return urlAt(port);
  }

  /** Returns the URL by way of another port. */
  public String urlAt(int other) {
    return "jdbc:postgresql://127.0.0.1:" + other + "/postgres?user=" + USER;
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url());
  }

  /** Stops the server as a crash would: with no checkpoint, and no word to its clients. */
  public void crash() throws SQLException {
    connection.close();
    server.signal("QUIT");
    server.awaitExit();
  }

  /** Starts it again after {@link #crash}. */
  public void start() {
    server = launch();
    connection = awaitConnection();
  }

  /** Starts it again after {@link #crash}, as a standby that has no primary. */
  public void startAsStandby() throws IOException {
    Files.createFile(data.resolve("standby.signal"));
    start();
  }

  /** Starts it again with a certificate of its own, so that clients can require TLS. */
  public void offerTls() throws SQLException {
    run(
        asOwner(
            "openssl",
            "req",
            "-x509",
            "-nodes",
            "-newkey",
            "rsa:2048",
            "-subj",
            "/CN=localhost",
            "-keyout",
            data.resolve("server.key"),
            "-out",
            data.resolve("server.crt")));
    execute("ALTER SYSTEM SET ssl = on");
    crash();
    start();
  }

  /** Takes a backup of the running server, and returns it. */
  public Path backUp() {
    Path backup = directory.resolve("backup-" + UUID.randomUUID());
    run(
        program(
            "pg_basebackup",
            "-D",
            backup,
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-U",
            USER,
            "--checkpoint=fast",
            "--no-sync"));
    return backup;
  }

  /** Replaces all of its data with a backup, which that uses up. */
  public void restore(Path backup) throws SQLException, IOException {
    crash();
    Directories.delete(data);
    Files.move(backup, data);
    start();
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
    read(sql, row -> rows.put(row.get(0), row.get(1)));
    return rows;
  }

  /** Returns each row of a query as its columns' texts, with a bar between them. */
  public List<String> rows(String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    read(sql, row -> rows.add(String.join("|", row)));
    return rows;
  }

  public long number(String sql) throws SQLException {
    return Long.parseLong(rows(sql).get(0));
  }

  public void read(String sql, Consumer<List<String>> each) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet found = statement.executeQuery(sql)) {
      while (found.next()) {
        List<String> row = new ArrayList<>();
        for (int column = 1; column <= found.getMetaData().getColumnCount(); column++) {
          row.add(found.getString(column));
        }
        each.accept(row);
      }
    }
  }

  @Override
  public void close() throws SQLException {
    if (server.alive()) {
      crash();
    }
    Directories.delete(directory);
  }
}
