package dev.semel.internal.kafka;

import static dev.semel.internal.model.FailureKind.ABORTABLE;
import static dev.semel.internal.model.FailureKind.FATAL;
import static dev.semel.internal.model.FailureKind.FENCED;
import static dev.semel.internal.model.FailureKind.GROUP_MOVED;
import static dev.semel.internal.model.FailureKind.TRANSIENT;
import static dev.semel.internal.model.FailureKind.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.semel.internal.model.FailureKind;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class KafkaFaultTest {
  static Stream<Arguments> failures() {
    return Stream.of(
        arguments(new CommitFailedException(), GROUP_MOVED),
        arguments(Errors.TRANSACTION_ABORTABLE.exception(), ABORTABLE),
        arguments(Errors.PRODUCER_FENCED.exception(), FENCED),
        arguments(Errors.INVALID_PRODUCER_EPOCH.exception(), FENCED),
        arguments(Errors.INVALID_PRODUCER_ID_MAPPING.exception(), FENCED),
        arguments(Errors.FENCED_INSTANCE_ID.exception(), FENCED),
        arguments(Errors.REQUEST_TIMED_OUT.exception(), TRANSIENT),
        arguments(Errors.NOT_ENOUGH_REPLICAS.exception(), TRANSIENT),
        arguments(Errors.INVALID_TXN_STATE.exception(), UNKNOWN),
        arguments(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER.exception(), UNKNOWN),
        arguments(Errors.TOPIC_AUTHORIZATION_FAILED.exception(), FATAL),
        arguments(Errors.SASL_AUTHENTICATION_FAILED.exception(), FATAL),
        arguments(Errors.UNSUPPORTED_VERSION.exception(), FATAL),
        arguments(Errors.INVALID_TOPIC_EXCEPTION.exception(), FATAL),
        arguments(Errors.RECORD_LIST_TOO_LARGE.exception(), FATAL),
        arguments(Errors.MESSAGE_TOO_LARGE.exception(), FATAL),
        arguments(Errors.INVALID_TIMESTAMP.exception(), FATAL),
        arguments(new InvalidRecordException("no key"), FATAL));
  }

  @ParameterizedTest
  @MethodSource("failures")
  void aFailureMeansTheSameHoweverItIsWrapped(Exception thrown, FailureKind kind) {
    assertThat(KafkaFault.of("work", thrown).kind()).isEqualTo(kind);
    assertThat(KafkaFault.of("work", new KafkaException("in an error state", thrown)).kind())
        .isEqualTo(kind);
  }
}
