package dev.semel.bench;

/** A record of the {@link Input}, as the engines decode it. */
record Payment(String id, String account, long cents, String currency, String memo) {}
