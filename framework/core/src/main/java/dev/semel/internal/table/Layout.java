package dev.semel.internal.table;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.ValueCodec;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serdes;

/** The serializer and deserializer of a cell that a step of a table lays out. */
final class Layout<T> implements ValueCodec.Writing<T>, Deserializer<T>, InputBatch.InPlace<T> {
  private final BiConsumer<T, ByteWriter> writer;
  private final Function<ByteReader, T> reader;

  private Layout(BiConsumer<T, ByteWriter> writer, Function<ByteReader, T> reader) {
    this.writer = writer;
    this.reader = reader;
  }

  static <T> Cells cells(
      StateSpec state,
      BiConsumer<T, ByteWriter> writer,
      Function<ByteReader, T> reader,
      OperatorContext context) {
    Layout<T> layout = new Layout<>(writer, reader);
    return context
        .state()
        .cells(
            state,
            context
                .task()
                .pipeline
                .codecs()
                .of(state.name(), Serdes.serdeFrom(layout, layout), null));
  }

  @Override
  public void write(T cell, ByteWriter out) {
    writer.accept(cell, out);
  }

  @Override
  public T read(byte[] bytes, int from, int toExclusive) {
    return reader.apply(new ByteReader(bytes, from, toExclusive));
  }

  @Override
  public T deserialize(String topic, byte[] bytes) {
    return read(bytes, 0, bytes.length);
  }

  @Override
  public void configure(Map<String, ?> settings, boolean forKeys) {}

  @Override
  public void close() {}
}
