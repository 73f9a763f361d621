package dev.semel.internal.store;

import dev.semel.internal.model.Fault;
import org.jspecify.annotations.Nullable;

/** A store cannot be read or written. Nothing committed is lost by it: the changelog has it all. */
public final class StoreFault extends Fault {
  private static final long serialVersionUID = 1L;

  private final boolean corrupt;

  public StoreFault(String message, boolean corrupt, @Nullable Throwable cause) {
    super(message, cause);
    this.corrupt = corrupt;
  }

  /** Returns whether the store's files are damaged. It is then discarded when it closes. */
  public boolean corrupt() {
    return corrupt;
  }
}
