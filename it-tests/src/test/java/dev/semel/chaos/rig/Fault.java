package dev.semel.chaos.rig;

/** What {@link RandomFaults} can do. */
public enum Fault {
  KILL,
  KILL_IN_COMMIT,
  FREEZE,
  TERMINATE,
  LOSE_STORE,
  CORRUPT_STORE,
  SCALE,
  KILL_LEADER,
  KILL_GROUP_COORDINATOR,
  KILL_TRANSACTION_COORDINATOR,
  DELAY_REPLIES,
  CUT_CONNECTIONS,
  DROP_REPLY
}
