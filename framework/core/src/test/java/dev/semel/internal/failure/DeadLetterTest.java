package dev.semel.internal.failure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class DeadLetterTest {
  /** Every header of format 1, behind one of the record's own. */
  private static final List<String> STORED =
      List.of(
          "own=1",
          "semel.format=1",
          "semel.topic=in",
          "semel.partition=2",
          "semel.offset=30",
          "semel.row=9",
          "semel.step=map",
          "semel.cause-type=Oops",
          "semel.cause=Oops: no",
          "semel.attempts=4",
          "semel.segment=call ask",
          "semel.task=5",
          "semel.timestamp=600",
          "semel.event-time=700",
          "semel.lane=8",
          "semel.call=0:id:2:30#1",
          "semel.truncated=true");

  private static DeadLetter read(Stream<String> headers) {
    var record =
        new ConsumerRecord<>(
            "dead", 0, 0, ByteBuffer.wrap(new byte[] {1}), ByteBuffer.wrap(new byte[] {2}));
    headers
        .map(text -> text.split("=", 2))
        .forEach(pair -> record.headers().add(pair[0], pair[1].getBytes(UTF_8)));
    return DeadLetter.read(
        new InputBatch(new TopicPartition("dead", 0), List.of(record), Position.at(1), false), 0);
  }

  private static Stream<String> headersOf(DeadLetter dead) {
    return Stream.of(dead.headers())
        .map(header -> header.key() + "=" + new String(header.value(), UTF_8));
  }

  @Test
  void everyHeaderOfFormatOneIsRead() {
    assertThat(headersOf(read(STORED.stream()))).containsExactlyElementsOf(STORED);
  }

  @Test
  void aHeaderThatAnInterceptorAppendedHidesNothing() {
    assertThat(headersOf(read(Stream.concat(STORED.stream(), Stream.of("traceparent=00")))))
        .containsExactlyElementsOf(STORED);
  }

  @Test
  void someoneElsesRecordIsNone() {
    assertThat(read(Stream.of("own=1", "semel.reason=late"))).isNull();
  }
}
