package dev.semel.internal.window;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.aggregate.Accumulators;
import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a window's accumulator of those that add up to it. */
final class Parts {
  private final Fold fold;
  private final Accumulators accumulators;
  private final ValueCodec codec;

  Parts(Fold fold, Accumulators accumulators, ValueCodec codec) {
    this.fold = fold;
    this.accumulators = accumulators;
    this.codec = codec;
  }

  /**
   * Returns an accumulator that shares nothing with the parts.
   *
   * @param counts the size of each of its sets of ids, if the parts are not to be asked
   */
  Object sum(List<Object> parts, long @Nullable [] counts) {
    Object sum = codec.fresh();
    for (Object part : parts) {
      Object whole = accumulators.whole(part);
      sum = fold.merge(sum, counts == null ? whole : accumulators.withoutIds(whole));
    }
    return counts == null ? sum : accumulators.withCounts(sum, counts);
  }

  /**
   * Encodes the parts so that they need nothing stored, each behind its length, since it may be the
   * merge that fails.
   */
  byte[] detach(List<Object> parts, long @Nullable [] counts) {
    List<byte[]> detached = new ArrayList<>();
    for (Object part : parts) {
      Object counted =
          counts == null
              ? part
              : detached.isEmpty()
                  ? accumulators.withCounts(part, counts)
                  : accumulators.withoutIds(part);
      detached.add(codec.encode(accumulators.detach(counted)));
    }
    ByteBuffer all = ByteBuffer.allocate(detached.stream().mapToInt(PackedBytes::size).sum());
    detached.forEach(part -> PackedBytes.put(all, part));
    return all.array();
  }

  Object sumOfDetached(byte[] detached) {
    Object sum = null;
    for (ByteBuffer parts = ByteBuffer.wrap(detached); parts.hasRemaining(); ) {
      Object part =
          accumulators.reattach(codec.decode(requireNonNull(PackedBytes.getBytes(parts))));
      sum = sum == null ? part : fold.merge(sum, part);
    }
    return requireNonNull(sum);
  }
}
