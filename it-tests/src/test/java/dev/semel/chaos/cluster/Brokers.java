package dev.semel.chaos.cluster;

/** Where the brokers run. Each is a controller too, and keeps its data and ports when killed. */
interface Brokers extends AutoCloseable {
  /** Starts a broker unless it is running. It may not take requests yet. */
  void start(Node node);

  /** Kills a broker as {@code kill -9} does. */
  void kill(Node node);

  /** Stops a broker with SIGTERM, on which it first hands over what it leads. */
  void stop(Node node);

  /** Ends all brokers, and deletes their data but not their logs. */
  @Override
  void close();
}
