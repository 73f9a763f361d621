package dev.semel.internal.postgres;

import static dev.semel.internal.postgres.rows.TableName.quote;

import dev.semel.internal.postgres.rows.ColumnType;
import dev.semel.internal.postgres.rows.Scalar;
import dev.semel.internal.postgres.rows.TableName;
import dev.semel.internal.sink.Findings;
import dev.semel.internal.sink.RowLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds each of a layout's columns in a table, and all that keeps a sink from writing it. */
final class TableCheck {
  final List<String> problems = new ArrayList<>();
  final List<String> statements = new ArrayList<>();
  final List<String> notes = new ArrayList<>();

  /** In the order of the layout. It is complete only if there are no problems. */
  final List<Catalog.Column> columns = new ArrayList<>();

  private final TableName name;
  private final RowLayout layout;
  private final String role;

  /** {@code table} is null if the database has none of that name. */
  TableCheck(TableName name, Catalog.@Nullable Table table, RowLayout layout, String role) {
    this.name = table == null ? name : table.name();
    this.layout = layout;
    this.role = role;
    if (table == null) {
      problem("does not exist", creation());
    } else if (table.obstacle() != null) {
      problem(table.obstacle() + ". A sink needs an ordinary table", null);
    } else {
      check(table);
    }
  }

  Findings findings() {
    return new Findings(problems, statements, notes);
  }

  private String creation() {
    List<String> parts = new ArrayList<>();
    layout.columns().forEach(column -> parts.add(quote(column.name()) + " " + column.type()));
    if (layout.upserts()) {
      parts.add(
          "PRIMARY KEY ("
              + list(
                  layout.columns().stream().limit(layout.keyColumns()).map(RowLayout.Column::name))
              + ")");
    }
    return "CREATE TABLE %s (%s);".formatted(name.sql(), String.join(", ", parts));
  }

  private void check(Catalog.Table table) {
    List<String> names = new ArrayList<>();
    for (RowLayout.Column wanted : layout.columns()) {
      Catalog.Column found = find(table, wanted.name());
      names.add(found == null ? wanted.name() : found.name());
      if (found == null) {
        problem(
            "has no column " + quote(wanted.name()),
            alter("ADD COLUMN %s %s", wanted.name(), wanted.type()));
      } else {
        columns.add(found);
        checkType(wanted, found);
      }
    }
    table.columns().stream()
        .filter(column -> column.required() && !names.contains(column.name()))
        .forEach(
            column ->
                problem(
                    "needs a value for its column %s, and the sink has none"
                        .formatted(quote(column.name())),
                    alter("ALTER COLUMN %s %s", column.name(), "DROP NOT NULL")));
    List<String> key = names.subList(0, layout.keyColumns());
    if (layout.upserts()
        && table.uniqueKeys().contains(new Catalog.UniqueKey(Set.copyOf(key), true))) {
      problem(
          "has a deferrable constraint on (%s), which PostgreSQL allows no upsert. Create it again without DEFERRABLE"
              .formatted(list(key.stream())),
          null);
    } else if (layout.upserts()
        && !table.uniqueKeys().contains(new Catalog.UniqueKey(Set.copyOf(key), false))) {
      problem(
          "has no primary key or plain unique index on (" + list(key.stream()) + ")",
          "CREATE UNIQUE INDEX ON %s (%s);".formatted(name.sql(), list(key.stream())));
    }
    if (!layout.upserts() && table.secured()) {
      problem(
          "has row-level security, under which PostgreSQL allows no COPY",
          "ALTER ROLE %s BYPASSRLS;".formatted(quote(role)));
    }
    checkRights(table);
    if (table.refersToOthers()) {
      notes.add(
          "The table %s has a foreign key. Sinks write on their own, so a row may come before the one that it refers to, and be refused."
              .formatted(name.sql()));
    }
  }

  private static Catalog.@Nullable Column find(Catalog.Table table, String wanted) {
    List<Catalog.Column> alike =
        table.columns().stream()
            .filter(
                column -> TableName.spellingOf(column.name()).equals(TableName.spellingOf(wanted)))
            .toList();
    return alike.size() == 1
        ? alike.get(0)
        : alike.stream().filter(column -> column.name().equals(wanted)).findFirst().orElse(null);
  }

  private void checkType(RowLayout.Column wanted, Catalog.Column found) {
    boolean array = wanted.type().endsWith(ColumnType.ARRAY);
    Scalar scalar = Scalar.named(wanted.type().replace(ColumnType.ARRAY, ""));
    boolean updated = layout.upserts() && layout.columns().indexOf(wanted) >= layout.keyColumns();
    if (found.generated() || (updated && found.fixed())) {
      problem(
          "computes its column %s itself. Leave that field out, with without(...)"
              .formatted(quote(found.name())),
          null);
    } else if (array != found.array() || !scalar.suits(found.base())) {
      boolean json = !found.array() && found.base().startsWith("json");
      problem(
          "has its column %s as %s, which does not suit values of %s%s"
              .formatted(
                  quote(found.name()),
                  found.declared(),
                  wanted.type(),
                  json ? ". To write them as JSON, use json(...)" : ""),
          alter(
              "ALTER COLUMN %s TYPE %s",
              found.name(),
              "%1$s USING %2$s::text::%1$s".formatted(wanted.type(), quote(found.name()))));
    }
  }

  private void checkRights(Catalog.Table table) {
    List<String> lacking = new ArrayList<>();
    for (String right :
        layout.upserts() ? List.of("SELECT", "INSERT", "UPDATE") : List.of("INSERT")) {
      // An upsert changes no column of the key.
      if (columns.stream()
          .skip(right.equals("UPDATE") ? layout.keyColumns() : 0)
          .anyMatch(column -> !column.rights().contains(right))) {
        lacking.add(right);
      }
    }
    if (layout.upserts() && !table.mayDelete()) {
      lacking.add("DELETE");
    }
    if (!lacking.isEmpty()) {
      String rights = String.join(", ", lacking);
      problem(
          "does not allow the role %s to %s".formatted(quote(role), rights),
          "GRANT %s ON %s TO %s;".formatted(rights, name.sql(), quote(role)));
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // Its annotation is not on the class path.
  private String alter(String action, String column, String rest) {
    return "ALTER TABLE " + name.sql() + " " + action.formatted(quote(column), rest) + ";";
  }

  static String list(Stream<String> columns) {
    return columns.map(TableName::quote).collect(Collectors.joining(", "));
  }

  private void problem(String clause, @Nullable String statement) {
    problems.add("The table %s %s.".formatted(name.sql(), clause));
    if (statement != null) {
      statements.add(statement);
    }
  }
}
