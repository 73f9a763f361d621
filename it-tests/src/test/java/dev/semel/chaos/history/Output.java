package dev.semel.chaos.history;

/** A committed output: the id of its input, and the key's state with that input applied. */
public record Output(long id, String key, Chain chain) {}
