package dev.semel.bench.streams;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * The second stage of a windowed query. It strings together the pages that the senders have for a
 * slice, and finishes them once the slowest sender is past it, however far ahead the others are.
 */
abstract class SliceCollector<R> extends ContextualProcessor<Address, byte[], String, R> {
  static final String STORE = "collected";

  private static final Bytes PROGRESS = Bytes.wrap(new byte[] {'p'});

  /** Of this collector's share of the pages. */
  private final Slicing slicing;

  private final int collectors;

  /** For each sender, the first slice that it may still send. The store has it too. */
  private final long[] progress;

  @SuppressWarnings("NullAway.Init") // Kafka Streams calls init first.
  private KeyValueStore<Bytes, byte[]> store;

  @SuppressWarnings("NullAway.Init")
  Slices slices;

  /** {@code sent} has the pages that the senders address, a multiple of {@code collectors}. */
  SliceCollector(Slicing sent, int inputs, int collectors) {
    slicing = new Slicing(sent.millis(), sent.pages() / collectors, 1);
    this.collectors = collectors;
    progress = new long[inputs * SliceSender.PER_INPUT];
    Arrays.fill(progress, Long.MIN_VALUE);
  }

  /** Emits the results of a page, given the rows of all senders. */
  abstract void finish(long slice, int page, ByteBuffer rows);

  final void emit(long key, R result, long timestamp) {
    context().forward(new Record<>(Long.toString(key), result, timestamp));
  }

  @Override
  public final void init(ProcessorContext<String, R> context) {
    super.init(context);
    store = context.getStateStore(STORE);
    slices = new Slices(store, slicing);
    byte[] stored = store.get(PROGRESS);
    if (stored != null) {
      ByteBuffer.wrap(stored).asLongBuffer().get(progress);
    }
  }

  @Override
  public final void process(Record<Address, byte[]> record) {
    Address address = record.key();
    if (address.page() != Address.PROGRESS) {
      slices.append(address.slice(), address.page() / collectors, record.value());
      return;
    }
    progress[address.sender()] = address.slice();
    ByteBuffer stored = ByteBuffer.allocate(Long.BYTES * progress.length);
    stored.asLongBuffer().put(progress);
    store.put(PROGRESS, stored.array());
    slices.closeBefore(Arrays.stream(progress).min().orElseThrow(), this::finishSlice);
  }

  private void finishSlice(long slice) {
    for (int page = 0; page < slicing.pages(); page++) {
      finish(slice, page, ByteBuffer.wrap(slices.get(slice, page)));
    }
  }
}
