package dev.semel.internal.settings;

/**
 * What one record may take. Nothing can be committed in the middle of a record, so without these
 * one record could fill the heap, and would again at each restart.
 *
 * @param recordBytes the key and value of an input record, decoded
 * @param resultsBytes all that comes of one record or firing
 */
public record SizeLimits(int recordBytes, long resultsBytes) {
  public static SizeLimits of(Settings settings, ClientSettings clients, MemoryBudget budget) {
    Long given = settings.maxResultsBytes();
    int recordBytes = clients.maxInputBytes();
    return new SizeLimits(
        recordBytes, given != null ? given : Math.min(4L * recordBytes, budget.maxHeapBytes() / 4));
  }
}
