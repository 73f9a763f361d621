package dev.semel.chaos.history;

/** What an input record asks for. Its value is its id, a space, and one of these. */
public enum Op {
  ADD,
  /** Gives an output like any other, and then deletes the key's state. */
  DELETE,
  OVERSIZED_OUTPUT,
  OVERSIZED_STATE
}
