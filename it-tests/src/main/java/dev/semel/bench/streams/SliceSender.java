package dev.semel.bench.streams;

import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * The first stage of a windowed query. It reduces the events of one input partition into slices,
 * and sends each slice on once the partition is more than the allowed disorder past its end. Later
 * events for it are dropped.
 */
abstract class SliceSender<E> extends ContextualProcessor<byte[], E, Address, byte[]> {
  /** The partitions of each input, and so the senders that a collector waits for. */
  static final int PER_INPUT = 4;

  private static final long DISORDER_MILLIS = 4_000;

  private final String store;
  private final Slicing slicing;
  private final int input;
  private int sender;

  @SuppressWarnings("NullAway.Init") // Kafka Streams calls init first.
  Slices slices;

  /** {@code input} numbers the query's inputs from zero. */
  SliceSender(String store, Slicing slicing, int input) {
    this.store = store;
    this.slicing = slicing;
    this.input = input;
  }

  /** Adds an event to its slice, which is open. */
  abstract void add(long slice, long timestamp, E event);

  /** Sends what the collectors need of a slice that has closed: by default, all of it. */
  void sendSlice(long slice) {
    for (int page = 0; page < slicing.pages(); page++) {
      byte[] rows = slices.get(slice, page);
      if (rows.length > 0) {
        send(slice, page, rows);
      }
    }
  }

  final void send(long slice, int page, byte[] rows) {
    long now = context().currentStreamTimeMs();
    context().forward(new Record<>(new Address(sender, slice, page), rows, now));
  }

  @Override
  public final void init(ProcessorContext<Address, byte[]> context) {
    super.init(context);
    int partition = context.taskId().partition();
    if (partition >= PER_INPUT) {
      throw new IllegalStateException("Each input must have " + PER_INPUT + " partitions.");
    }
    sender = input * PER_INPUT + partition;
    slices = new Slices(context.getStateStore(store), slicing);
  }

  @Override
  public final void process(Record<byte[], E> record) {
    long slice = slicing.sliceOf(record.timestamp());
    if (slices.isOpen(slice)) {
      add(slice, record.timestamp(), record.value());
    }
    // A slice waits for events at its very end too, which belong to the windows of q7.
    long firstOpen = slicing.sliceOf(record.timestamp() - DISORDER_MILLIS - 1);
    if (slices.isOpen(firstOpen - 1)) {
      slices.closeBefore(firstOpen, this::sendSlice);
      send(firstOpen, Address.PROGRESS, Rows.NONE);
    }
  }
}
