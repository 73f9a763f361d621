package dev.semel.internal.postgres.rows;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.semel.SemelException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which parts of a record go to which columns, as the author has described it. Immutable. */
public final class Mapping {
  /** PostgreSQL's own limit. */
  private static final int MAX_COLUMNS = 1_600;

  private static final PropertyNamingStrategies.SnakeCaseStrategy SNAKE_CASE =
      new PropertyNamingStrategies.SnakeCaseStrategy();

  private final TableName table;
  private final Class<?> valueType;
  private final boolean upserts;
  private List<Source> keys = List.of();
  private List<Source> values;
  private Map<String, String> columns = Map.of();
  private Set<String> json = Set.of();
  private Set<String> omitted = Set.of();

  private Mapping(TableName table, Class<?> valueType, boolean upserts, List<Source> values) {
    this.table = table;
    this.valueType = valueType;
    this.upserts = upserts;
    this.values = values;
  }

  public static Mapping of(String table, Class<?> valueType, boolean upserts) {
    return new Mapping(TableName.parse(table), valueType, upserts, Source.fieldsOf(valueType));
  }

  private Mapping changed(Consumer<Mapping> change) {
    Mapping copy = new Mapping(table, valueType, upserts, values);
    copy.keys = keys;
    copy.columns = columns;
    copy.json = json;
    copy.omitted = omitted;
    change.accept(copy);
    return copy;
  }

  public TableName table() {
    return table;
  }

  public boolean upserts() {
    return upserts;
  }

  /** Without a column, each field of the key has its own. */
  public Mapping withKey(@Nullable String column, Class<?> type) {
    List<Source> sources =
        column == null ? Source.fieldsOf(type) : List.of(Source.whole(column, type));
    if (sources.isEmpty()) {
      throw mistake(
          "has keys of %s, which has no fields. Name their column, with key(\"COLUMN\", %1$s.class)",
          type.getSimpleName());
    }
    return changed(copy -> copy.keys = sources);
  }

  public Mapping withValueColumn(String column) {
    return changed(copy -> copy.values = List.of(Source.whole(column, valueType)));
  }

  public Mapping renaming(String field, String column) {
    Map<String, String> more = new HashMap<>(columns);
    more.put(requireNonNull(field, "field"), requireNonNull(column, "column"));
    return changed(copy -> copy.columns = more);
  }

  public Mapping without(String field) {
    return changed(copy -> copy.omitted = plus(omitted, field));
  }

  public Mapping asJson(String field) {
    return changed(copy -> copy.json = plus(json, field));
  }

  private static Set<String> plus(Set<String> fields, String field) {
    return Stream.concat(fields.stream(), Stream.of(requireNonNull(field, "field")))
        .collect(Collectors.toSet());
  }

  /** Throws a {@link SemelException} if the description is incomplete or contradicts itself. */
  public CopyFormat format() {
    checkFields(
        Stream.concat(columns.keySet().stream(), json.stream()),
        Stream.concat(keys.stream(), values.stream()));
    checkFields(omitted.stream(), values.stream());
    if (upserts && keys.isEmpty()) {
      throw mistake(
          "is an upsert, and needs the columns of the records' key. Give them with %s", "key(...)");
    }
    if (values.isEmpty()) {
      throw mistake(
          "has values of %s, which has no fields. Name their column, with value(\"COLUMN\")",
          valueType.getSimpleName());
    }
    Map<String, CopyFormat.Column> ofKey = bySpelling(keys);
    Map<String, CopyFormat.Column> ofValue =
        bySpelling(values.stream().filter(source -> !omitted.contains(source.field())).toList());
    Map<CopyFormat.Column, CopyFormat.Column> repeated = new HashMap<>();
    ofKey.forEach(
        (spelling, key) ->
            Optional.ofNullable(ofValue.remove(spelling)).ifPresent(own -> repeated.put(key, own)));
    int count = ofKey.size() + ofValue.size();
    if (count == 0 || count > MAX_COLUMNS) {
      throw mistake("must have 1 to %s columns", "" + MAX_COLUMNS);
    }
    return new CopyFormat(
        List.copyOf(ofKey.values()), List.copyOf(ofValue.values()), repeated, upserts);
  }

  private void checkFields(Stream<String> named, Stream<Source> sources) {
    List<String> known = sources.map(Source::field).toList();
    named
        .filter(field -> !known.contains(field))
        .findAny()
        .ifPresent(
            field -> {
              throw mistake("has no field %s", "'" + field + "', only " + known);
            });
  }

  private Map<String, CopyFormat.Column> bySpelling(List<Source> sources) {
    Map<String, CopyFormat.Column> found = new LinkedHashMap<>();
    for (Source source : sources) {
      String name =
          columns.getOrDefault(
              source.field(),
              source.getter() == null ? source.field() : SNAKE_CASE.translate(source.field()));
      CopyFormat.Column column =
          new CopyFormat.Column(
              TableName.check("column", name),
              source,
              ColumnType.of(source.type(), json.contains(source.field())));
      if (found.put(TableName.spellingOf(name), column) != null) {
        throw mistake(
            "has two fields for the column %s. Give one another with column(...), or leave it out with without(...)",
            name);
      }
    }
    return found;
  }

  @SuppressWarnings("AnnotateFormatMethod") // Its annotation is not on the class path.
  private SemelException mistake(String clause, String subject) {
    return new SemelException(
        "The sink for the table %s %s.".formatted(table, clause.formatted(subject)));
  }
}
