package dev.semel.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.model.PackedBytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a member tells the assignor: which topics go together, and where it has state on disk. */
public record Preference(List<StageInputs> stages) {
  private static final byte FORMAT = 1;

  /**
   * One stage.
   *
   * @param topics its inputs, sorted
   * @param warm the partition numbers that the member has a store for
   */
  public record StageInputs(List<String> topics, BitSet warm) {}

  ByteBuffer encode() {
    List<byte[]> fields = new ArrayList<>();
    for (StageInputs stage : stages) {
      fields.add(String.join(",", stage.topics()).getBytes(UTF_8));
      fields.add(stage.warm().toByteArray());
    }
    int size = 1 + Integer.BYTES + fields.stream().mapToInt(PackedBytes::size).sum();
    ByteBuffer buffer = ByteBuffer.allocate(size).put(FORMAT).putInt(stages.size());
    fields.forEach(field -> PackedBytes.put(buffer, field));
    return buffer.flip();
  }

  /** Reads what format 1 holds. Later formats may only append, so mixed versions can rebalance. */
  static Preference decode(@Nullable ByteBuffer data) {
    List<StageInputs> stages = new ArrayList<>();
    if (data != null && data.hasRemaining()) {
      ByteBuffer buffer = data.duplicate();
      buffer.get();
      for (int count = buffer.getInt(); count > 0; count--) {
        String topics = new String(Objects.requireNonNull(PackedBytes.getBytes(buffer)), UTF_8);
        BitSet warm = BitSet.valueOf(Objects.requireNonNull(PackedBytes.getBytes(buffer)));
        stages.add(new StageInputs(List.of(topics.split(",", -1)), warm));
      }
    }
    return new Preference(stages);
  }
}
