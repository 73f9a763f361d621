package dev.semel.internal.steps;

import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * An author's function of the two sides of a join.
 *
 * @param keepsUnmatched whether it is a left or an outer join
 */
public record Joiner(
    BiFunction<@Nullable Object, @Nullable Object, @Nullable Object> function,
    boolean keepsUnmatched,
    boolean outer) {}
