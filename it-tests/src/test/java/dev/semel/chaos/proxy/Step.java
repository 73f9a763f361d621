package dev.semel.chaos.proxy;

import java.util.function.Predicate;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.EndTxnRequest;

/**
 * A step of a worker, as it shows on the wire.
 *
 * @param afterRecords whether a trap lets the step pass until the worker has sent records. An epoch
 *     that only moves past aborted input has none, and a fault in it would prove little
 */
public record Step(String name, boolean afterRecords, Predicate<Request> test) {
  public static final Step ANY = new Step("any request", false, request -> true);
  public static final Step OFFSETS = of("offsets", false, ApiKeys.TXN_OFFSET_COMMIT);
  public static final Step RECORDS = of("records", false, ApiKeys.PRODUCE);
  public static final Step COMMIT = new Step("commit", true, request -> ends(request, true));
  public static final Step ABORT = new Step("abort", false, request -> ends(request, false));
  public static final Step NEW_PRODUCER = of("new producer", false, ApiKeys.INIT_PRODUCER_ID);

  /** Under the guarantees without transactions. */
  public static final Step PLAIN_OFFSETS = of("plain offsets", true, ApiKeys.OFFSET_COMMIT);

  /** What a new owner does when it finds offsets pending, before it fences their writer. */
  public static final Step FIND_WRITERS =
      of("search for writers", false, ApiKeys.LIST_TRANSACTIONS);

  public static final Step READ_CHANGELOG = fetch("restore");
  public static final Step FOLLOW_CHANGELOG = fetch("standby");

  public static Step commitAt(int producerEpoch) {
    return new Step(
        "commit at the producer epoch " + producerEpoch,
        false,
        request -> ends(request, true) && end(request).data().producerEpoch() == producerEpoch);
  }

  private static Step of(String name, boolean afterRecords, ApiKeys api) {
    return new Step(
        name,
        afterRecords,
        request -> request.api() == api && !request.clientId().endsWith("-control"));
  }

  private static Step fetch(String client) {
    return new Step(
        "fetch for a " + client,
        false,
        request -> request.api() == ApiKeys.FETCH && request.clientId().endsWith("-" + client));
  }

  private static boolean ends(Request request, boolean committed) {
    return request.api() == ApiKeys.END_TXN && end(request).data().committed() == committed;
  }

  private static EndTxnRequest end(Request request) {
    return (EndTxnRequest) request.parse();
  }

  boolean matches(Request request) {
    return test.test(request);
  }

  @Override
  public String toString() {
    return name;
  }
}
