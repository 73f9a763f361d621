package dev.semel.internal.assignment;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.model.PackedBytes;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What the assignor tells a member beside its partitions.
 *
 * @param memberId whom it was written for. A restarted static member inherits its predecessor's
 */
record AssignmentData(String memberId, Standbys standbys) {
  private static final byte FORMAT = 1;

  ByteBuffer encode() {
    List<byte[]> fields =
        Stream.of(
                memberId,
                text(standbys.kept()),
                text(standbys.promised()),
                text(standbys.awaited()))
            .map(field -> field.getBytes(UTF_8))
            .toList();
    ByteBuffer buffer =
        ByteBuffer.allocate(1 + fields.stream().mapToInt(PackedBytes::size).sum()).put(FORMAT);
    fields.forEach(field -> PackedBytes.put(buffer, field));
    return buffer.flip();
  }

  /** Reads what format 1 holds. Later formats may only append. */
  static AssignmentData decode(@Nullable ByteBuffer data) {
    if (data == null || !data.hasRemaining()) {
      return new AssignmentData("", Standbys.NONE);
    }
    ByteBuffer buffer = data.duplicate();
    buffer.get();
    return new AssignmentData(
        field(buffer),
        new Standbys(
            partitions(field(buffer)), partitions(field(buffer)), partitions(field(buffer))));
  }

  private static String field(ByteBuffer buffer) {
    return new String(Objects.requireNonNull(PackedBytes.getBytes(buffer)), UTF_8);
  }

  private static String text(List<TopicPartition> partitions) {
    return partitions.stream()
        .map(partition -> partition.topic() + ":" + partition.partition())
        .collect(Collectors.joining(","));
  }

  private static List<TopicPartition> partitions(String text) {
    return Stream.of(text.split(",", -1))
        .filter(record -> !record.isEmpty())
        .map(record -> record.split(":", -1))
        .map(halves -> new TopicPartition(halves[0], Integer.parseInt(halves[1])))
        .toList();
  }
}
