package dev.semel.internal.query;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.model.Changes;
import dev.semel.internal.state.Codecs;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Reads the pages of a long list for a query. They are read after the value that names them, but a
 * page never changes, so those that are still there are as of that value's commit.
 *
 * @param entries gives one task's entries that have a prefix
 */
record TaskPages(StateSource source, Function<byte[], Changes> entries)
    implements StateSpec.PageReader {
  /** A later commit has deleted the pages, so their value must be read again. */
  static final class Replaced extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  @Override
  public Codecs codecs() {
    return source.plan().codecs();
  }

  @Override
  public List<byte[]> read(StateSpec state, byte[] key, int count) {
    int id = source.idOf(state.name());
    Changes pages = entries.apply(StoredKeys.prefixOf(id, key));
    if (pages.size() < count) {
      throw new Replaced();
    }
    return IntStream.range(0, count).mapToObj(page -> requireNonNull(pages.value(page))).toList();
  }
}
