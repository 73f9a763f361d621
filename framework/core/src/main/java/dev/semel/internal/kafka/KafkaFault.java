package dev.semel.internal.kafka;

import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.Fault;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.StaleMemberEpochException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.jspecify.annotations.Nullable;

/** A failed call to Kafka, and the one place where Kafka's exceptions are sorted by meaning. */
public final class KafkaFault extends Fault {
  private static final long serialVersionUID = 1L;

  private final FailureKind kind;

  public KafkaFault(FailureKind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** Wraps what a client threw; {@code action} completes the words "Kafka failed to". */
  public static KafkaFault of(String action, Throwable thrown) {
    List<Throwable> causes = CauseChain.of(thrown);
    Throwable root = causes.get(causes.size() - 1);
    String reason = root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
    // The producer gives no class of its own to this one.
    if (reason.contains("transaction timeout is larger than")) {
      return new KafkaFault(
          FailureKind.FATAL,
          "The setting transaction.timeout.ms is above the broker's transaction.max.timeout.ms.",
          thrown);
    }
    // The parser quotes what it stumbles on, which may be a password. So the cause is dropped too.
    if (Stream.of(root.getStackTrace()).anyMatch(KafkaFault::parsesLogin)) {
      return new KafkaFault(
          FailureKind.FATAL,
          "The setting sasl.jaas.config cannot be parsed. It reads: MODULE required"
              + " username=\"...\" password=\"...\"; with the quotes and the semicolon.",
          null);
    }
    return new KafkaFault(
        kindOf(causes), "Kafka failed to " + action + ": " + explained(reason, causes), thrown);
  }

  private static boolean parsesLogin(StackTraceElement frame) {
    return frame.getClassName().equals("org.apache.kafka.common.security.JaasConfig");
  }

  /** Adds what the root cause of a refused client leaves out. */
  private static String explained(String reason, List<Throwable> causes) {
    String sentence = reason.endsWith(".") ? reason : reason + ".";
    if (any(causes, AuthorizationException.class)) {
      return sentence + " The client's user lacks an access right for that.";
    }
    if (any(causes, SslAuthenticationException.class)) {
      return "the TLS handshake failed: "
          + sentence
          + " Check the ssl.truststore settings, and that the certificate names the broker's host.";
    }
    if (any(causes, AuthenticationException.class)) {
      return sentence + " Check the settings sasl.mechanism and sasl.jaas.config.";
    }
    for (Throwable cause : causes) {
      String message = String.valueOf(cause.getMessage());
      if (message.startsWith("Failed to load SSL keystore") && !message.equals(reason)) {
        return message + ": " + cause.getCause(); // Only this one names the file.
      }
    }
    return reason;
  }

  public FailureKind kind() {
    return kind;
  }

  /** Returns whether the same call may well succeed later. */
  public boolean worthRetrying() {
    return kind == FailureKind.TRANSIENT;
  }

  /** Returns whether the cluster will not have a topic of that name, or with those settings. */
  public boolean refusesTopic() {
    List<Throwable> causes = CauseChain.of(this);
    // The subclasses of this one are about the client, or about the number of replicas.
    return causes.stream()
            .anyMatch(cause -> cause.getClass() == InvalidConfigurationException.class)
        || any(
            causes,
            PolicyViolationException.class,
            InvalidRequestException.class,
            InvalidTopicException.class);
  }

  /** The clients wrap freely, so a class counts wherever it stands in the chain of causes. */
  private static FailureKind kindOf(List<Throwable> causes) {
    if (any(
        causes,
        InvalidConfigurationException.class,
        AuthenticationException.class,
        AuthorizationException.class,
        PolicyViolationException.class,
        RecordTooLargeException.class,
        InvalidTimestampException.class,
        OffsetMetadataTooLarge.class)) {
      return FailureKind.FATAL;
    }
    // A fenced instance id is not proof of a twin: after this worker has rejoined, its own earlier
    // member id gets the same answer. The consumer will say so if there is one.
    if (any(
        causes,
        ProducerFencedException.class,
        InvalidProducerEpochException.class,
        InvalidPidMappingException.class,
        FencedInstanceIdException.class)) {
      return FailureKind.FENCED;
    }
    if (any(
        causes,
        CommitFailedException.class,
        RebalanceInProgressException.class,
        StaleMemberEpochException.class)) {
      return FailureKind.GROUP_MOVED;
    }
    if (any(causes, TransactionAbortableException.class)) {
      return FailureKind.ABORTABLE;
    }
    if (any(
        causes, RetriableException.class, InterruptException.class, InterruptedException.class)) {
      return FailureKind.TRANSIENT;
    }
    return FailureKind.UNKNOWN;
  }

  /** Returns whether any of the failure's causes, or itself, is of one of the classes. */
  static boolean causedBy(Throwable failure, Class<?>... classes) {
    return any(CauseChain.of(failure), classes);
  }

  private static boolean any(List<Throwable> causes, Class<?>... classes) {
    return Stream.of(classes).anyMatch(type -> causes.stream().anyMatch(type::isInstance));
  }
}
