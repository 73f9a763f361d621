package dev.semel.examples;

import dev.semel.Async;
import dev.semel.Context;
import dev.semel.Message;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import dev.semel.window.EventTime;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Has each order's risk scored, and writes a receipt once it is paid. An order that is not paid
 * within 15 minutes raises an alert. Both inputs are keyed by the order's id, and may have
 * duplicates.
 */
public final class Checkout implements PipelineProvider {
  private static final long MILLIS_TO_PAY = Duration.ofMinutes(15).toMillis();
  private static final Duration MEMORY = Duration.ofDays(30);

  record Order(String id, String customer, long cents) {}

  record Payment(String id, long cents) {}

  record Receipt(
      String order, String customer, long cents, String payment, long paidCents, int risk) {}

  record Alert(String order, String reason) {}

  /** What is known of one order. The times are those of the two records. */
  record Deal(
      @Nullable Order order,
      int risk,
      long orderedMillis,
      @Nullable Payment payment,
      long paidMillis) {}

  private static final State<ValueState<Deal>> DEAL =
      State.json("deal", Deal.class, new Deal(null, 0, 0, null, 0)).expiringAfter(MEMORY);

  @Override
  public Pipeline pipeline() {
    var checkout = Pipeline.named("checkout").onFailure(OnFailure.deadLetter());
    // With idleAfter an alert comes even if no further record does. The cost is a false alert for
    // an order whose payment its producer holds back past the deadline. Its receipt still follows.
    var time =
        EventTime.ofTimestamps()
            .disorder(Duration.ofMinutes(1))
            .idleAfter(Duration.ofMinutes(1))
            .setAsideTo("checkout-late");
    var risk = new RiskClient();
    var orders =
        checkout
            .read(Topic.json("orders", Order.class), time)
            .deduplicate("orders-seen", Order::id, MEMORY)
            .mapAsync(
                Async.named("risk").timeout(Duration.ofSeconds(5)),
                call ->
                    risk.score(call.value().cents(), call.idempotencyKey())
                        .thenApply(
                            score ->
                                new Deal(
                                    call.value(),
                                    score,
                                    call.message().eventTimeMillis(),
                                    null,
                                    0)))
            .onFailure(
                OnFailure.deadLetter()
                    .afterRetries(3, Duration.ofMillis(200), Duration.ofSeconds(2)));
    var payments =
        checkout
            .read(Topic.json("payments-received", Payment.class), time)
            .deduplicate("payments-seen", Payment::id, MEMORY)
            .messages()
            .map(paid -> new Deal(null, 0, 0, paid.value(), paid.eventTimeMillis()));
    var results =
        orders
            .merge(payments)
            .<Record>processWithTimers(
                "unpaid",
                Checkout::join,
                (timer, context) -> context.emit(new Alert(timer.key(), "unpaid after 15 minutes")),
                DEAL)
            .branch(Receipt.class::isInstance);
    results.matching().map(Receipt.class::cast).write(Topic.json("receipts", Receipt.class));
    results.rest().map(Alert.class::cast).write(Topic.json("alerts", Alert.class));
    return checkout;
  }

  /**
   * A join within an interval would not do, since an order that is redriven hours later must still
   * get its receipt.
   */
  private static void join(Message<String, Deal> news, Context<String, Record> context) {
    ValueState<Deal> known = context.state(DEAL);
    Deal ordered = news.value().order() != null ? news.value() : known.get();
    Deal paid = news.value().payment() != null ? news.value() : known.get();
    Order order = ordered.order();
    Payment payment = paid.payment();
    long deadline = ordered.orderedMillis() + MILLIS_TO_PAY;
    if (news.value().order() != null) {
      context.setEventTimer(deadline);
    }
    if (order == null || payment == null) {
      known.set(news.value());
      return;
    }
    if (paid.paidMillis() <= deadline) {
      context.cancelEventTimer(deadline);
    }
    known.clear();
    context.emit(
        new Receipt(
            order.id(),
            order.customer(),
            order.cents(),
            payment.id(),
            payment.cents(),
            ordered.risk()));
  }
}
