package dev.semel.internal.assignment;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.model.PackedBytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a member tells the assignor: which topics go together, and what state its instance has.
 *
 * @param instance the same for workers of one process, which share their stores and their fate
 */
public record SubscriptionData(String instance, int standbyReplicas, List<StageInputs> stages) {
  private static final byte FORMAT = 1;

  /**
   * One stage.
   *
   * @param topics its inputs, sorted
   * @param stored the partition numbers that the instance has a store for, however old
   * @param warm those that it runs, or could run at once
   * @param promised those that the last assignment said were on their way to this member
   */
  public record StageInputs(
      List<String> topics, boolean stateful, BitSet stored, BitSet warm, BitSet promised) {}

  ByteBuffer encode() {
    List<byte[]> fields = new ArrayList<>();
    fields.add(instance.getBytes(UTF_8));
    for (StageInputs stage : stages) {
      fields.add(String.join(",", stage.topics()).getBytes(UTF_8));
      fields.add(new byte[] {(byte) (stage.stateful() ? 1 : 0)});
      fields.add(stage.stored().toByteArray());
      fields.add(stage.warm().toByteArray());
      fields.add(stage.promised().toByteArray());
    }
    int size = 1 + 2 * Integer.BYTES + fields.stream().mapToInt(PackedBytes::size).sum();
    ByteBuffer buffer =
        ByteBuffer.allocate(size).put(FORMAT).putInt(standbyReplicas).putInt(stages.size());
    fields.forEach(field -> PackedBytes.put(buffer, field));
    return buffer.flip();
  }

  /** Reads what format 1 holds. Later formats may only append, so mixed versions can rebalance. */
  static SubscriptionData decode(@Nullable ByteBuffer data) {
    if (data == null || !data.hasRemaining()) {
      return new SubscriptionData("", 0, List.of());
    }
    ByteBuffer buffer = data.duplicate();
    buffer.get();
    int standbyReplicas = buffer.getInt();
    int count = buffer.getInt();
    String instance = new String(field(buffer), UTF_8);
    List<StageInputs> stages = new ArrayList<>();
    while (stages.size() < count) {
      stages.add(
          new StageInputs(
              List.of(new String(field(buffer), UTF_8).split(",", -1)),
              field(buffer)[0] != 0,
              BitSet.valueOf(field(buffer)),
              BitSet.valueOf(field(buffer)),
              BitSet.valueOf(field(buffer))));
    }
    return new SubscriptionData(instance, standbyReplicas, stages);
  }

  private static byte[] field(ByteBuffer buffer) {
    return Objects.requireNonNull(PackedBytes.getBytes(buffer));
  }
}
