package dev.semel.chaos.proxy;

/**
 * Sees what passes through the proxy, on the threads of many connections. It may block, which holds
 * up that direction of that connection, and it returns false to cut the connection.
 */
interface Rule {
  default boolean onRequest(Request request) throws InterruptedException {
    return true;
  }

  default boolean onReply(Request request, byte[] reply) throws InterruptedException {
    return true;
  }

  /** Cuts whatever it still holds. */
  default void cut() {}
}
