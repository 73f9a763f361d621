package dev.semel.internal.time;

import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How one source gets its event time.
 *
 * @param timeOf null for the records' timestamps
 * @param setAside the topic for records that are too late or too early, if there is one
 */
public record EventTimeSpec(
    @Nullable ToLongFunction<Object> timeOf,
    long disorderMillis,
    long idleMillis,
    long aheadMillis,
    @Nullable String setAside) {}
