package dev.semel.internal.shuffle;

import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.window.WindowSpec;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that can be begun before a shuffle.
 *
 * @param state the name of its state
 * @param windows null if it is not in windows
 * @param emitsEarly whether a partial aggregate leads to a result by itself, whose failure could be
 *     no one record's
 */
public record Combination(
    String state, Fold fold, @Nullable WindowSpec windows, boolean emitsEarly) {}
