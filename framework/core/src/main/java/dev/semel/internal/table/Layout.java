package dev.semel.internal.table;

import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.StateSpec;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;

/** The serde of a cell that a step of a table lays out. It is not thread-safe. */
final class Layout<T> implements Serde<T> {
  private final ByteWriter out = new ByteWriter();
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
    return context
        .state()
        .cells(
            state,
            context.task().pipeline.codecs().of(state.name(), new Layout<>(writer, reader), null));
  }

  @Override
  public Serializer<T> serializer() {
    return (topic, cell) -> {
      writer.accept(cell, out.clear());
      return out.toArray();
    };
  }

  @Override
  public Deserializer<T> deserializer() {
    return (topic, bytes) -> reader.apply(new ByteReader(bytes));
  }
}
