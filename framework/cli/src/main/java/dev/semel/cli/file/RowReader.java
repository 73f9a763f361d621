package dev.semel.cli.file;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One pass over the text of one format. */
interface RowReader {
  /** Returns the next row, or null at the end. */
  @Nullable Row next() throws IOException;
}
