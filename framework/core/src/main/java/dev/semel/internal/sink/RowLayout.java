package dev.semel.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.apache.kafka.common.utils.Utils;

/**
 * What a sink's rows hold. The control topic keeps each layout as JSON, so that rows can be written
 * by another version of the pipeline than the one that made them.
 *
 * @param keyColumns how many of the first columns are the key's
 * @param upserts whether a row replaces the one of its key, as opposed to being added
 */
public record RowLayout(List<Column> columns, int keyColumns, boolean upserts) {
  /** A column, and the module's name for the type of its values. */
  public record Column(String name, String type) {}

  /** Returns the number by which rows name it. That is stored, so it cannot change. */
  public int id() {
    StringBuilder text = new StringBuilder().append(upserts).append(' ').append(keyColumns);
    columns.forEach(
        column -> text.append('\0').append(column.name).append('\0').append(column.type));
    return Utils.murmur2(text.toString().getBytes(UTF_8));
  }
}
