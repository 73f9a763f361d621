package dev.semel.internal.tally;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.Codecs;
import dev.semel.internal.state.ValueCodec;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * One term of a {@link Tally}, in one task. The task that has a row makes its <em>share</em>, and
 * folds the shares that come and go into a <em>difference</em> for each group. The task that has
 * the group applies those to its <em>total</em>. Null stands for the difference and the total of no
 * rows, and either may be changed in place.
 */
public interface Measure {
  /**
   * Where a measure runs.
   *
   * @param number its place in the tally
   * @param multisets null in a task that only sends differences
   */
  record Site(String state, int number, @Nullable Cells multisets, OperatorContext context) {
    static String codecName(String state, int number) {
      return state + "-" + number;
    }

    ValueCodec codec(Serde<?> serde, @Nullable Object initial) {
      // Another state may have this name, and its migrations are not for these values.
      return new Codecs(context.task().pipeline.pipelineName(), Map.of())
          .of(codecName(state, number), serde, initial);
    }
  }

  void share(Object input, byte[] rowKey, ByteWriter share);

  Object fold(@Nullable Object difference, ByteReader share, boolean comes);

  /** Returns whether a difference takes more room with each share. */
  default boolean grows() {
    return false;
  }

  void writeDifference(Object difference, ByteWriter out);

  Object apply(@Nullable Object total, ByteReader difference, byte[] group);

  void writeTotal(Object total, ByteWriter out);

  Object readTotal(ByteReader in);

  /** Returns an object that the caller may keep and change. */
  @Nullable Object result(@Nullable Object total, byte[] group);
}
