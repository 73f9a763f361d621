package dev.semel.bench.input;

/** What a ledger needs of a payment, in whatever form that comes. */
public interface Booking {
  String id();

  String account();

  long cents();

  /** Returns what the account's balance grows by. */
  default long amount() {
    return cents();
  }
}
