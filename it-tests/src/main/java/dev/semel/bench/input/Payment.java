package dev.semel.bench.input;

/** A record of the {@link Input}, as the engines decode it. */
public record Payment(String id, String account, long cents, String currency, String memo)
    implements Booking {}
