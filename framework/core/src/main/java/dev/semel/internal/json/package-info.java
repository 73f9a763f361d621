/**
 * The strict JSON serde behind {@link dev.semel.Json}. Start at {@link
 * dev.semel.internal.json.JsonSerde}.
 *
 * <p>The usual types take the path of the package {@code direct}. All else goes to Jackson, to
 * which {@code Mapping} adds private fields, the names of subtypes, and care for numbers. Nothing
 * is added to the JSON of a value that reads back without it. {@code StorageEncoder} lets no value
 * be stored that would read back as another.
 *
 * <p>Thread: any. A serde is thread-safe.
 */
@NullMarked
package dev.semel.internal.json;

import org.jspecify.annotations.NullMarked;
