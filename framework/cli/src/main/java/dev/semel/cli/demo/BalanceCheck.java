package dev.semel.cli.demo;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.SemelException;
import java.util.Arrays;

/** Expects each account's balances in order: one for each of its payments, and no other. */
final class BalanceCheck {
  private final long[] counts = new long[Payments.ACCOUNTS];
  private final long[] balances = new long[Payments.ACCOUNTS];
  private long checked;

  void accept(String key, JsonNode balance) {
    int account = Integer.parseInt(key.substring(1));
    long payment = counts[account]++ * Payments.ACCOUNTS + account;
    balances[account] += Payments.cents(payment);
    if (!balance.path("id").asText().equals("p" + payment)
        || balance.path("count").asLong() != counts[account]
        || balance.path("balance").asLong() != balances[account]) {
      throw new SemelException(
          "The account %s should show p%d with count %d and balance %d, but shows %s."
              .formatted(key, payment, counts[account], balances[account], balance));
    }
    checked++;
  }

  /** Returns whether every account has been booked up to this payment. */
  boolean reached(long payment) {
    return Arrays.stream(counts).allMatch(count -> count > payment / Payments.ACCOUNTS);
  }

  long checked() {
    return checked;
  }
}
