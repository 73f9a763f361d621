package dev.semel.internal.failure;

import dev.semel.internal.model.CauseChain;
import dev.semel.internal.model.Fault;
import java.lang.reflect.Method;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.ThrottlingQuotaExceededException;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Waits out a service that an author's serde calls, such as a schema registry. The record at hand
 * is not to blame for that. Only a loop's thread waits; any other gets a {@link Fault}.
 */
public final class Outage {
  private static final Logger LOG = LoggerFactory.getLogger(Outage.class);
  private static final long FIRST_WAIT_MILLIS = 50;
  private static final long LONGEST_WAIT_MILLIS = 2_000;
  private static final long LOG_NANOS = TimeUnit.SECONDS.toNanos(30);
  private static final int MAX_CHARS = 200;

  private static final List<Class<?>> OF_THE_NETWORK =
      List.of(
          SocketException.class,
          SocketTimeoutException.class,
          UnknownHostException.class,
          ClosedChannelException.class,
          HttpTimeoutException.class,
          TimeoutException.class,
          org.apache.kafka.common.errors.TimeoutException.class,
          DisconnectException.class,
          NetworkException.class,
          ThrottlingQuotaExceededException.class);

  /**
   * Vert.x, on which Apicurio's client runs, has these for a connection that closes or is silent.
   */
  private static final Set<String> OF_VERTX =
      Set.of(
          "io.vertx.core.http.HttpClosedException",
          "io.vertx.core.impl.NoStackTraceTimeoutException");

  /**
   * The methods by which the exceptions of Apicurio's and Confluent's clients give an HTTP status.
   */
  private static final Set<String> STATUS = Set.of("getResponseStatusCode", "getStatus");

  private static final ThreadLocal<Outage> OF_THREAD = new ThreadLocal<>();

  /** A service has not answered, and this thread could not wait for it. */
  public static final class Unanswered extends Fault {
    private static final long serialVersionUID = 1L;

    private Unanswered(String clause, Throwable cause) {
      super("Semel " + clause + ".", cause);
    }
  }

  private final BooleanSupplier ending;
  private volatile String clause = "";

  /** Makes one for a thread that waits until {@code ending}. */
  public Outage(BooleanSupplier ending) {
    this.ending = ending;
  }

  public void bindToThisThread() {
    OF_THREAD.set(this);
  }

  /** Returns a clause on what its thread waits for, or nothing. Any thread. */
  public String clause() {
    return clause;
  }

  /**
   * Makes a call of a serde again, for as long as it fails because of an outage. Any other failure
   * is thrown.
   *
   * @param first what the call has just thrown
   */
  static <T> T retry(String topic, RuntimeException first, Supplier<T> call) {
    Outage own = OF_THREAD.get();
    RuntimeException failure = first;
    long waitMillis = FIRST_WAIT_MILLIS;
    long logNanos = System.nanoTime();
    try {
      while (true) {
        String clause = clauseOn(topic, failure);
        if (own == null || own.ending.getAsBoolean()) {
          throw new Unanswered(clause, failure);
        }
        own.clause = clause;
        if (System.nanoTime() - logNanos >= 0) {
          logNanos = System.nanoTime() + LOG_NANOS;
          LOG.warn("Semel {}. It tries again.", clause);
        }
        Utils.sleep(waitMillis);
        waitMillis = Math.min(LONGEST_WAIT_MILLIS, 2 * waitMillis);
        try {
          return call.get();
        } catch (RuntimeException e) {
          failure = e;
        }
      }
    } finally {
      if (own != null) {
        own.clause = "";
      }
    }
  }

  /** Throws the failure, unless it is of an outage. */
  private static String clauseOn(String topic, RuntimeException failure) {
    String sign =
        CauseChain.find(Fault.class, failure) != null
            ? null
            : CauseChain.of(failure).stream()
                .flatMap(cause -> signIn(cause).stream())
                .findFirst()
                .orElse(null);
    if (sign == null) {
      throw failure;
    }
    String shown =
        sign.substring(0, Math.min(sign.length(), MAX_CHARS))
            .replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
    return "gets no answer from the service that the serde for %s calls (%s)"
        .formatted(topic, shown);
  }

  /** A refused login counts too, since every record would meet it alike. */
  private static Optional<String> signIn(Throwable cause) {
    if (OF_THE_NETWORK.stream().anyMatch(type -> type.isInstance(cause))
        || OF_VERTX.contains(cause.getClass().getName())) {
      return Optional.of(cause.toString());
    }
    return statusOf(cause)
        .filter(status -> status >= 500 || Set.of(401, 403, 408, 429).contains(status))
        .map(status -> "HTTP " + status);
  }

  private static Optional<Integer> statusOf(Throwable cause) {
    for (Method method : cause.getClass().getMethods()) {
      if (STATUS.contains(method.getName())
          && method.getParameterCount() == 0
          && method.getReturnType() == int.class) {
        try {
          return Optional.of((Integer) method.invoke(cause));
        } catch (ReflectiveOperationException e) {
          return Optional.empty();
        }
      }
    }
    return Optional.empty();
  }
}
