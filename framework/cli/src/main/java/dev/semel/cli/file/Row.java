package dev.semel.cli.file;

import org.jspecify.annotations.Nullable;

/**
 * One row of a file.
 *
 * @param line the line on which it starts, from 1
 * @param key the text of its key field, or null if that is null or none was asked for
 * @param json a JSON object on one line
 */
public record Row(long line, @Nullable String key, String json) {}
