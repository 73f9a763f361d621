package dev.semel.bench.streams;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Repartitioned;

/**
 * The key of a page on its way from a sender to a collector. With the page {@link #PROGRESS} it
 * tells all collectors that the sender has sent every slice before {@code slice}.
 */
record Address(int sender, long slice, int page) {
  static final int PROGRESS = -1;

  private static final Serde<Address> SERDE =
      Serdes.serdeFrom((topic, address) -> address.toBytes(), (topic, bytes) -> of(bytes));

  /** A repartition topic that deals the pages out to so many collectors. */
  @SuppressWarnings("removal") // The only abstract method of StreamPartitioner is deprecated.
  static Repartitioned<Address, byte[]> topic(int collectors) {
    Set<Integer> all = IntStream.range(0, collectors).boxed().collect(Collectors.toSet());
    return Repartitioned.with(SERDE, Serdes.ByteArray())
        .withName("pages")
        .withNumberOfPartitions(collectors)
        .withStreamPartitioner(
            (topic, address, rows, partitions) ->
                Optional.of(address.page == PROGRESS ? all : Set.of(address.page % collectors)));
  }

  private static Address of(byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    return new Address(buffer.getInt(), buffer.getLong(), buffer.getInt());
  }

  private byte[] toBytes() {
    return ByteBuffer.allocate(16).putInt(sender).putLong(slice).putInt(page).array();
  }
}
