package dev.semel.internal.sink;

/** One row as its {@link RowFormat} has laid it out, in a range of an array that no one changes. */
@SuppressWarnings("ArrayRecordComponent") // No one compares them.
public record RowChange(boolean deletes, byte[] bytes, int from, int toExclusive) {}
