package dev.semel.internal.operator;

import dev.semel.internal.watermark.Horizon;
import java.util.BitSet;

/**
 * What the plan says of one step in its task.
 *
 * @param name what errors and headers call the step
 * @param feeders the steps whose results may reach it
 * @param direct those of them whose results reach it only through steps that keep no totals. For a
 *     table that only follows another, they begin at that one
 * @param awaited the steps whose due entries must fire before it passes on a record of a later
 *     position, because a step that the record would reach at once could tell the difference
 * @param timingMatters whether its input may differ if the same records are processed again
 * @param redrivesByTime whether it is, or leads to, a table that tells by their times whether
 *     redriven records are older than its rows
 */
public record Route(
    String name,
    BitSet feeders,
    BitSet direct,
    BitSet awaited,
    Horizon horizon,
    Sharing sharing,
    boolean timingMatters,
    boolean redrivesByTime) {}
