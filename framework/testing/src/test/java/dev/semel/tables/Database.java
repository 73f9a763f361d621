package dev.semel.tables;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** The sources of a random plan in H2, which computes every table from scratch. */
final class Database implements AutoCloseable {
  private final Connection connection;

  Database(int sources) throws SQLException {
    connection = DriverManager.getConnection("jdbc:h2:mem:");
    for (int source = 0; source < sources; source++) {
      execute("CREATE TABLE source" + source + " (k VARCHAR PRIMARY KEY, ref VARCHAR, n BIGINT)");
    }
  }

  private void execute(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.execute();
    }
  }

  void put(int source, String key, Row row) throws SQLException {
    if (row == null) {
      execute("DELETE FROM source" + source + " WHERE k = ?", key);
    } else {
      execute("MERGE INTO source" + source + " VALUES (?, ?, ?)", key, row.ref(), row.n());
    }
  }

  /** Only after the earlier tables. */
  Map<String, Row> compute(int number, Node node) throws SQLException {
    execute("DROP TABLE IF EXISTS n" + number);
    execute("CREATE TABLE n" + number + " (k VARCHAR, ref VARCHAR, n BIGINT) AS " + node.sql());
    Map<String, Row> rows = new HashMap<>();
    try (PreparedStatement query = connection.prepareStatement("SELECT * FROM n" + number);
        ResultSet found = query.executeQuery()) {
      while (found.next()) {
        rows.put(found.getString(1), new Row(found.getString(2), found.getLong(3)));
      }
    }
    return rows;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
