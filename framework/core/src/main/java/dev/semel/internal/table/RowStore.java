package dev.semel.internal.table;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Lets a step hold one table's rows inside its cells. A large row gets a cell of its own, so that
 * it is not written again with all else that the step keeps for the key, nor has to fit beside
 * that.
 */
final class RowStore {
  private final Cells apart;
  private final long slot;
  private final int largeBytes;
  private final ValueCodec codec;

  RowStore(StateSpec state, Side side, OperatorContext context) {
    this.apart = context.state().cells(state);
    this.slot = side.number();
    this.largeBytes = context.state().cache().largeBytes();
    this.codec = side.codec(context);
  }

  @Nullable Row encode(@Nullable Object value) {
    return Row.of(value, codec);
  }

  boolean same(byte[] key, @Nullable Row held, @Nullable Row row) {
    if (held == null || row == null) {
      return held == null && row == null;
    }
    return Arrays.equals(requireNonNull(whole(key, held)).bytes, row.bytes);
  }

  /** Returns what to hold in place of {@code held}. */
  @Nullable Row replace(byte[] key, @Nullable Row held, @Nullable Row row) {
    if (row != null && row.bytes.length > largeBytes) {
      apart.at(key, slot).set(row.bytes);
      return Row.APART;
    }
    if (held != null && held.apart()) {
      apart.at(key, slot).set(null);
    }
    return row;
  }

  @Nullable Row whole(byte[] key, @Nullable Row held) {
    return held != null && held.apart() ? Row.of(apart.at(key, slot).bytes()) : held;
  }

  @Nullable Object value(byte[] key, @Nullable Row held) {
    Row row = whole(key, held);
    return row == null ? null : row.value(codec);
  }
}
