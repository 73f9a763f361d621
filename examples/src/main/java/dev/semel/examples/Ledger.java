package dev.semel.examples;

import dev.semel.Flow;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import java.util.Objects;

/** Books each payment to the account that is its key, and writes the balance after it. */
public final class Ledger implements PipelineProvider {
  record Payment(String id, String account, long cents) {}

  record Account(long count, long balance) {}

  record Balance(String id, long count, long balance) {}

  @Override
  public Pipeline pipeline() {
    var ledger = Pipeline.named("ledger").onFailure(OnFailure.deadLetter());
    balances(ledger).write(Topic.json("balances", Balance.class));
    return ledger;
  }

  static Flow<String, Balance> balances(Pipeline ledger) {
    return ledger
        .read(Topic.json("payments", Payment.class))
        .mapWithState(State.json("balance", Account.class, new Account(0, 0)), Ledger::book)
        .named("book payment");
  }

  private static Balance book(Payment payment, ValueState<Account> account) {
    Objects.requireNonNull(payment, "The payment has no value");
    Account before = account.get();
    var after = new Account(before.count() + 1, Math.addExact(before.balance(), payment.cents()));
    account.set(after);
    return new Balance(payment.id(), after.count(), after.balance());
  }
}
