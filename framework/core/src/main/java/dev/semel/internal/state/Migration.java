package dev.semel.internal.state;

import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** How values that were stored under an earlier version of a state are read. */
public record Migration(Serde<?> serde, Function<Object, @Nullable Object> function) {}
