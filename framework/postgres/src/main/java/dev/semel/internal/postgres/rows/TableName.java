package dev.semel.internal.postgres.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import dev.semel.internal.key.Texts;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A table as the author named it. Without a schema, the database's search path finds it. */
public record TableName(@Nullable String schema, String name) {
  /** PostgreSQL would cut a longer one short. */
  private static final int MAX_NAME_BYTES = 63;

  static TableName parse(String text) {
    int dot = text.indexOf('.');
    return new TableName(
        dot < 0 ? null : check("schema", text.substring(0, dot)),
        check("table", text.substring(dot + 1)));
  }

  static String check(String what, String name) {
    byte[] bytes = name.getBytes(UTF_8);
    if (bytes.length == 0 || bytes.length > MAX_NAME_BYTES || name.indexOf(0) >= 0) {
      throw new SemelException(
          "%s is no name for a %s. PostgreSQL takes 1 to %d bytes, without NUL."
              .formatted(Texts.printable(bytes), what, MAX_NAME_BYTES));
    }
    return name;
  }

  public static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  /** Returns what is the same for {@code customer_id} and {@code customerId}. */
  public static String spellingOf(String column) {
    return column.replace("_", "").toLowerCase(Locale.ROOT);
  }

  public String sql() {
    return (schema == null ? "" : quote(schema) + ".") + quote(name);
  }

  @Override
  public String toString() {
    return (schema == null ? "" : schema + ".") + name;
  }
}
