package dev.semel.bench.input;

/** What a ledger needs of a payment, in whatever form that comes. */
public interface Booking {
  String id();

  String account();

  long cents();
}
